import pytest

from studiobay.base.problems import Refusal
from studiobay_worker.settings import load_settings

CLEAN = 'media_roots = ["a"]\n[model]\nname = "m"\n[channels.Web]\nkind = "folder"\n'


def load(home, content):
    (home / "studiobay.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(home)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("media_roots", "Media_Roots").replace("[model]", "[MODEL]"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_settings(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CLEAN)


def test_variables_override_single_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIOBAY_MODEL__BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("STUDIOBAY_MEDIA_ROOTS", '["b", "c"]')
    monkeypatch.setenv("STUDIOBAY_CACHE_GB", "1.5")
    monkeypatch.setenv("STUDIOBAY_SOMETHING_ELSE", "of another program's")

    settings = load(tmp_path, CLEAN)

    assert (settings.model.name, settings.model.base_url) == ("m", "http://127.0.0.1:1/v1")
    assert (settings.media_roots, settings.cache_gb) == (["b", "c"], 1.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('media_root = ["a"]', "Did you mean `media_roots`"),
        ("media_roots = inbox", "line 1"),
        ('redact = ["("]', "not a regular expression"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("plugins = " + "[" * 5000 + "]" * 5000, "too deep"),
        ("[channels.a]\nkind = 'folder'\npath = " + "[" * 99 + "]" * 99, "too deep"),
        ("a" + '.a . "b"' * 20_000 + " = 1", "too deep"),
        ("cores = " + "9" * 5000, "more than 100 digits"),
        ("cores = 0x" + "f" * 5000, "more than 100 digits"),
        ("cache_gb = 1e308", "`cache_gb`: Input should be less"),
        ('redact = ["a{99999999999999999999}"]', "not a regular expression"),
        (f'redact = ["{"(" * 5000}"]', "not a regular expression"),
        ('export_roots = ["~no such user/x"]', "names no folder"),
        ("#" * 300_000, "larger than 256 KB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_settings_are_refused_with_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(Refusal, match=rf"studiobay\.toml.*{cause}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("PLUGINS", "[" * 5000 + "]" * 5000, "too deep"),
        ("CHANNELS" + "__A" * 5000, "x", "too deep"),
        ("RULES", '{"most_repeats": ' + "9" * 5000 + "}", "more than 100 digits"),
        ("CORES", "9" * 5000, "`cores`.*maximum size"),
    ],
    ids=lambda value: value[:20],
)
def test_a_variable_past_a_limit_is_refused_with_the_cause(tmp_path, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"STUDIOBAY_{name}", value)
    with pytest.raises(Refusal, match=rf"STUDIOBAY_.*{cause}"):
        load_settings(tmp_path)
