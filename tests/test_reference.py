"""The reference pages are what the code would write now."""

from docs.generate import pages


def test_the_reference_has_not_drifted():
    for file, text in pages().items():
        assert file.read_text("utf-8") == text, f"{file.name} is out of date: run `make reference`"
