from fractions import Fraction

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.cues import WORD_JOINER, Cue, to_srt, to_vtt
from studiobay_activities.speech.subtitles import LARGEST_BYTES, read_subtitles
from tests.support.footage import ffmpeg

SRT = "1\n00:00:01,000 --> 00:00:02,500\nCafé\n42\n\n2\n00:01:03,000 --> 00:01:04,000\nBye\n"
MEANT = [(1, 2.5, "Café\n42"), (63, 64, "Bye")]
AWKWARD = r"""if a<b && c>d: <i>"x"</i> {\an8} C:\new\Notes 100% --> &amp; Привет"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        stretches = read_subtitles(tmp_path / "file", "talk.srt")
        return [(float(one.start), float(one.end), one.text.strip()) for one in stretches]

    return read


@pytest.mark.parametrize(
    "content",
    [
        SRT,
        SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        SRT.replace("\n", "\r"),
        SRT.replace("\n", "\r\r\n"),
        SRT.encode("utf-16"),
        SRT.replace("Bye", "\x1b[32mBye\x1b[0m\0") + "\x1a",
        SRT.replace("\n", " \t\n\n"),
        SRT.replace("\n\n", "\n"),
        "\n\n" + SRT.replace(",", ".").replace("00:0", "0:0").replace(" --> ", "-->").rstrip(),
        SRT.replace("Café", '{\\an8}<I><font color="red">Caf&eacute;</font></I>').replace("500", "5 X1:40 X2:600"),
        "\n\n".join(reversed(SRT.split("\n\n"))),
        "WEBVTT - a talk\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.500 line:0\n<v Host>Café\n42\n\n"
        "NOTE not\nspoken\n\nthe end\n01:03.000 --> 01:04.000\n<c.loud>Bye</c>\n\nNOTE nor this",
    ],
)
def test_files_as_people_save_them_read_alike(read, content):
    assert read(content) == MEANT


def test_overlapping_cues_take_turns(read):
    cues = "0:01,0 --> 0:05,0\nA\n\n0:01,0 --> 0:02,0\nB\n\n0:03,0 --> 0:04,0\nC"
    assert read(cues) == [(1, 3, "A\nB"), (3, 4, "C")]


def test_scrolling_automatic_captions_give_each_word_once_with_its_own_time(read):
    assert read(
        "WEBVTT\n\n00:00.000 --> 00:01.990\n \nso<00:01.000><c> um</c>\n\n00:01.990 --> 00:02.000\nso um\n \n\n"
        "00:02.000 --> 00:04.000\nso um\nwe<00:03.000><c> go</c>\n"
    ) == [(0, 1, "so"), (1, 1.99, "um"), (2, 3, "we"), (3, 4, "go")]


@pytest.mark.parametrize("write", [to_srt, to_vtt])
def test_what_is_written_is_read_back_as_typed(read, write):
    assert read(write([Cue(Fraction(1), Fraction(2), AWKWARD)])) == [(1, 2, AWKWARD)]


def test_ffmpeg_finds_no_markup_in_our_srt(tmp_path):
    (tmp_path / "a.srt").write_text(to_srt([Cue(Fraction(1), Fraction(2), AWKWARD)]), encoding="utf-8")
    shown = ffmpeg("-i", tmp_path / "a.srt", "-f", "ass", "-").decode().strip().rpartition(",,")[2]
    assert "{\\" not in shown
    assert shown.replace(WORD_JOINER, "") == AWKWARD


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "talk.srt has no captions"),
        ("Just some notes.", "talk.srt has no captions"),
        (SRT.encode("cp1252"), "not UTF-8"),
        (SRT.replace("00:01:04,000", "00:00:04,000"), "line 7: the cue ends before it starts"),
        (SRT.replace("00:01:03,000 -->", "00:01:03,000 ->"), "line 7: `00:01:03,000 -> 00:01:04,000` is not a start"),
        (SRT.replace("00:01:03,000", "00:01:03:12"), "line 7"),
        (SRT.replace("00:01:03,000", "00:00:63,000"), "line 7"),
        (SRT + "x" * 6000, "over 5,000 characters"),
        pytest.param(" " * (LARGEST_BYTES + 1), "over 10 MB", id="huge"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)
