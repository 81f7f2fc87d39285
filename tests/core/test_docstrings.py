from typing import Annotated, final

from pydantic import ConfigDict, Field

from studiobay.base.model import Input, Model


def described(model):
    return {name: field.get("description") for name, field in model.model_json_schema()["properties"].items()}


class Parent(Input):
    kept: int
    """Two
    lines."""
    later: "Later | None" = None
    """It names a class below."""


class Later(Model):
    bare: int


def test_a_field_is_described_by_its_docstring_unless_it_has_a_description():
    @final
    class Child(
        Parent,
    ):
        """Not a field's."""

        told: Annotated[int, Field(description="Told.")]
        """Not this."""
        text: str = """
no deeper than the class
"""
        """After a string."""

        class Inner:
            bare: int
            """Another class's."""

        bare: int

    assert described(Child) == {
        "kept": "Two\nlines.",
        "later": "It names a class below.",
        "told": "Told.",
        "text": "After a string.",
        "bare": None,
    }


def test_a_model_that_is_built_at_once_is_described_too():
    class Eager(Model):
        model_config = ConfigDict(defer_build=False)
        size: int
        """In bytes."""

    assert described(Eager) == {"size": "In bytes."}


def test_a_class_with_no_source_has_no_descriptions():
    exec('class Typed(Model):\n    size: int\n    """In bytes."""', names := {"Model": Model, "__name__": "typed"})
    assert described(names["Typed"]) == {"size": None}
