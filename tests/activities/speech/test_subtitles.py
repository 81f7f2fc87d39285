import html
import re
import unicodedata
from fractions import Fraction
from itertools import accumulate, groupby

import pysubs2
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.cues import WORD_JOINER, Cue, to_srt, to_vtt
from studiobay_activities.speech.subtitles.decoding import LARGEST_BYTES
from studiobay_activities.speech.subtitles.reading import read_subtitles
from tests.support.footage import ffmpeg

SRT = "1\n00:00:01,000 --> 00:00:02,500\nCafé\n42\n\n2\n00:01:03,000 --> 00:01:04,000\nBye\n"
MEANT = [(1, 2.5, "Café\n42"), (63, 64, "Bye")]
AWKWARD = r"""if a<b && c>d: <i>"x"</i> {\an8} C:\new\Notes 100% --> &amp; Привет"""
NOT_MARKUP = [
    "42",
    "a < b > c",
    "if a<b && c>d",
    "List<String> <laughs>",
    "{x, y} and {n: 1}",
    r"C:\home\new",
    "from 00:00:01,000 to 00:00:02.000",
    "1:02.5",
    "AT&T; Q&A",
    "the <p> tag and <div>",
    r"\hline and \hat x",
]
ASS = (
    "[Script Info]\n[V4+ Styles]\nStyle: Default,Arial,20\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:01.00,0:00:02.50,Default,Host,0,0,0,,{\\an8\\pos(1,2)}Café{a remark}\\N42\n"
    "Dialogue: 0,0:01:03.00,0:01:04.00,Default,,0,0,0,,\\hBye\n"
)
TTML = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<tt xmlns="http://www.w3.org/ns/ttml"><body><div>\n'
    '<p begin="1s" dur="1500ms"><span>Caf&#233;</span><br/>\n42</p><!-- <p>not\nsaid</p> -->\n'
    '<p begin="00:01:03.000" end="00:01:04.000">Bye</p>\n</div></body></tt>'
)
SAMI = (
    "<SAMI><head><style><!-- P {color: red} --></style></head><body>\n<SYNC Start=1000><P><i>Caf&eacute;</i><BR>42\n"
    "<SYNC Start=2500><P>&nbsp;\n<SYNC Start=63000><P>Bye\n<SYNC Start=64000><P>&nbsp;</body></SAMI>"
)
MICRODVD = "{25}{50}{y:i}{c:$0000ff}Café|42\n{1575}{1600}Bye\n"


def srt(*cues):
    return to_srt(Cue(Fraction(str(start)), Fraction(str(end)), text) for start, end, text in cues)


def one_after_another(*texts):
    """A second each, but for those that start with `~`, which last 10 ms."""
    ends = list(accumulate(10 if text.startswith("~") else 1000 for text in texts))
    times = zip([0, *ends], ends, texts, strict=False)
    return srt(*((start / 1000, end / 1000, text.lstrip("~")) for start, end, text in times))


@pytest.fixture
def read(tmp_path):
    def read(content, **given):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        read.stretches, read.notes = read_subtitles(tmp_path / "file", "talk.srt", **given)
        return [(float(one.start), float(one.end), one.text.strip()) for one in read.stretches]

    return read


def cue_texts(stretches):
    return ["".join(one.text for one in cue).strip() for _, cue in groupby(stretches, lambda one: one.cue)]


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
        "WEBVTT\n\n5f2c-9a/12-0\n0:0:1.0 --> 0:0:2.50\n<v Lee, Ann (Guest)>Café\n42</v>\n\n"
        "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:0\n\n7\n0:1:3.0 --> 0:1:4.0\n\n{\\an8}Bye",
        SRT.replace("1\n", "", 1).replace("\n2\n", "\n"),
        SRT.replace("Café\n42", "<span class='a'>Café</span>\\N\\h42").replace("Bye", "<em>Bye</em>"),
        SRT.encode("utf-16-be"),
        unicodedata.normalize("NFD", SRT),
        ASS,
        ASS.replace("[V4+ Styles]\nStyle: Default,Arial,20\n", ""),
        ASS.replace("V4+", "V4").replace("[Script Info]\n", "").replace("Dialogue: 0", "Dialogue: Marked=0"),
        ASS + "Comment: 0,0:00:05.00,0:00:06.00,Default,,0,0,0,,Check this\n",
        ASS + "Dialogue: 0,0:00:05.00,0:00:06.00,Default,,0,0,0,,{\\p1}m 0 0" + " l 9 9" * 1000,
        ASS.replace("Bye", "{\\p1}m 0 0 l 9 9{\\p0}Bye"),
        TTML,
        TTML.replace("UTF-8", "UTF-16").encode("utf-16"),
        "{1}{1}50\n{50}{125}{y:i}{c:$0000ff}Café|42\n{3150}{3200}Bye\n",
        "[10][25]/Café|42\n[630][640]Bye\n",
    ],
    ids=lambda content: "file",
)
def test_files_as_people_save_them_read_alike(read, content):
    assert (read(content), read.notes) == (MEANT, [])


def test_the_ends_of_sami_cues_are_said_to_be_estimated(read):
    assert [(start, text) for start, _, text in read(SAMI)] == [(start, text) for start, _, text in MEANT]
    assert read.notes == ["estimated when its cues end"]


def test_a_file_that_counts_frames_takes_the_rate_of_its_recording_and_says_so(read):
    assert read(MICRODVD, rate=Fraction(25)) == [(1, 2, "Café\n42"), (63, 64, "Bye")]
    assert read.notes == ["counted its frames at the recording's 25 a second"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Voilà, l’été est déjà fini."),
        ("cp1250", "Zażółć"),
        ("cp1251", "Привет, как дела? Сегодня мы печём хлеб."),
        ("cp932", "今日はパンを焼きます。よろしくお願いします。"),
        ("gbk", "今天我们来学习怎么做面包。"),
    ],
)
def test_a_code_page_is_asked_for_and_never_guessed(read, encoding, text):
    content = srt((1, 2, text)).encode(encoding)
    with pytest.raises(Refusal, match=f"is not Unicode text.*`encoding`.*{encoding}"):
        read(content)
    assert read(content, encoding=encoding) == [(1, 2, text)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["Ça, déjà? Où ça?", "À é ê", "♪ ♪", "Привет", "你好", "Hello"])
def test_unicode_is_read_with_or_without_a_byte_order_mark(read, encoding, text):
    cues = [(n, n + 0.5, text) for n in range(3)]
    assert (read(srt(*cues).encode(encoding)), read.notes) == (cues, [])


def test_the_header_of_webvtt_is_text_in_a_cue(read):
    cues = [(1, 2, "WEBVTT is a format"), (3, 4, "NOTE this")]
    assert read(srt(*cues)) == cues


@pytest.mark.parametrize("wrong", ["utf-8", "polish", "hex"])
def test_an_encoding_that_does_not_fit_is_refused(read, wrong):
    with pytest.raises(Refusal, match=f"is not {wrong} text"):
        read(srt((1, 2, "Zażółć")).encode("cp1250"), encoding=wrong)


@pytest.mark.parametrize("text", NOT_MARKUP)
@pytest.mark.parametrize(
    ("head", "cue", "tail"),
    [
        ("", "{0}\n00:00:0{0},000 --> 00:00:0{0},500\n{1}\n\n", ""),
        ("WEBVTT\n\n", "00:0{0}.000 --> 00:0{0}.500\n{1}\n\n", ""),
        ('<tt xmlns="http://www.w3.org/ns/ttml"><body><div>', '<p begin="{0}s" dur="1s">{2}</p>', "</div></body></tt>"),
        ("<SAMI>", "<SYNC Start={0}000><P>{2}\n", "</SAMI>"),
        ("{1}{1}25\n", "{{{0}00}}{{{0}50}}{1}\n", ""),
    ],
    ids=["srt", "vtt", "ttml", "sami", "microdvd"],
)
def test_text_that_only_looks_like_markup_is_kept(read, head, cue, tail, text):
    read(head + "".join(cue.format(n, text, html.escape(text)) for n in (1, 5)) + tail)
    assert cue_texts(read.stretches) == [text, text]


def test_of_microdvds_codes_only_the_unmistakable_are_markup_in_srt(read):
    assert read(SRT.replace("Bye", "{y:i}{C:$00FFff}set {y:2} {P:0.5}"))[1][2] == "set {y:2} {P:0.5}"


def test_ass_has_no_tags_or_entities_but_escapes_its_braces(read):
    assert read(ASS.replace("Bye", r"<i>&amp;, \{x\}"))[1][2] == "<i>&amp;, {x}"


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        (["a b", "~a b", "a b\nc d", "~c d", "c d\ne f"], ["a b", "c d", "e f"]),
        (["a", "a\nb", "a\nb\nc", "b\nc\nd", "c\nd"], ["a", "b", "c", "d"]),
        (["a", "a b", "a b c", "d", "d e"], ["a b c", "d e"]),
        (["a", "a b", "a b\nc", "a b\nc d", "c d\ne", "c d\ne f"], ["a b", "c d", "e f"]),
        (["a b c", "b c d", "c d e", "d e f"], ["a b c", "d e f"]),
        (["今日", "今日は", "今日は晴れ"], ["今日は晴れ"]),
        (["a", "a\nNo.", "No.\nNo.", "No.\nNo.", "No.\nb"], ["a", "No.", "No.", "No.", "b"]),
        (["No.", "~No.", "No.\nNo.", "~No.", "No.\nb"], ["No.", "No.", "b"]),
        ([*"pqrstuvw", "a", "a\nb", "b\nc", "c\nd"], [*"pqrstuvwabcd"]),
        (["~a", "a", "b"], ["a", "b"]),
    ],
)
@pytest.mark.parametrize("kind", ["srt", "vtt", "ass", "ttml"])
def test_rolling_captions_give_each_word_once(read, shown, said, kind):
    read(pysubs2.SSAFile.from_string(one_after_another(*shown)).to_string(kind))
    assert (cue_texts(read.stretches), read.notes) == (said, ["read the repeats of its rolling captions once"])


@pytest.mark.parametrize(
    "shown",
    [
        ["No.", "No.", "No.", "No."],
        ["la la\nlo lo"] * 4,
        ["No.", "No. Never.", "Why?"],
        ["a\nb", "b\nc", "d", "e"],
        ["now for the chain rule", "the chain rule lets us", "find the slope", "the slope of a curve"],
        ["Good morning.", "Good morning. How are you?", "How are you? I am fine.", "Well done."],
    ],
)
def test_a_line_that_is_said_again_is_kept(read, shown):
    assert ([text for _, _, text in read(one_after_another(*shown))], read.notes) == (shown, [])


def test_lines_that_stay_up_under_the_next_end_when_it_starts_but_slight_overlaps_stay(read):
    assert read(srt(*((n, n + 2, f"line {n}") for n in range(4))))[1:] == [
        (1, 2, "line 1"),
        (2, 3, "line 2"),
        (3, 5, "line 3"),
    ]
    assert read.notes == ["ended each line of its rolling captions where the next starts"]
    slight = [(n, n + 1.25, f"line {n}") for n in range(4)]
    assert (read(srt(*slight)), read.notes) == (slight, [])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (SRT.replace("00:01:03,000 --> 00:01:04,000\n", ""), 6),
        (SRT.replace("00:00:01,000 --> 00:00:02,500\n", ""), 1),
        (SRT + "\n3\n", 10),
        (SRT.replace("00:01:03,000 --> 00:01:04,000\n", "").replace("\n", "\n\n"), 11),
        ("WEBVTT\n\nNOTE a\nb\n\n00:01.000 --> 00:02.000\none\n\ntwo\n\n00:03.000 --> 00:04.000\nthree", 9),
        (ASS.replace("0:01:03.00,0:01:04.00", ","), 7),
        (TTML.replace('begin="00:01:03.000" ', ""), 6),
        (SAMI.replace(" Start=63000", ""), 4),
        (MICRODVD.replace("{1575}{1600}", ""), 2),
        ("[10][25]one\n\ntwo", 3),
    ],
    ids=lambda value: str(value)[:6],
)
def test_a_cue_with_no_time_is_refused_by_its_line(read, content, line):
    with pytest.raises(Refusal, match=f"talk.srt, line {line}: .* has no time"):
        read(content, rate=Fraction(25))


def test_overlapping_cues_keep_their_times(read):
    cues = "0:01,0 --> 0:05,0\nA\n\n0:01,0 --> 0:02,0\nB\n\n0:03,0 --> 0:04,0\nC"
    assert read(cues) == [(1, 5, "A"), (1, 2, "B"), (3, 4, "C")]


def test_scrolling_automatic_captions_give_each_word_once_with_its_own_time(read):
    assert read(
        "WEBVTT\n\n00:00.000 --> 00:01.990\n \nso<00:01.000><c> um</c>\n\n00:01.990 --> 00:02.000\nso um\n \n\n"
        "00:02.000 --> 00:04.000\nso um\nwe<00:03.000><c> go</c>\n"
    ) == [(0, 1, "so"), (1, 1.99, "um"), (2, 3, "we"), (3, 4, "go")]


@pytest.mark.parametrize("write", [to_srt, to_vtt])
def test_what_is_written_is_read_back_as_typed(read, write):
    cues = [Cue(Fraction(n), Fraction(n + 1), text) for n, text in enumerate([AWKWARD, *NOT_MARKUP, "a\n7", "8"])]
    assert read(write(cues)) == [(cue.start, cue.end, cue.text) for cue in cues]
    assert [(one.start, one.end) for one in pysubs2.SSAFile.from_string(write(cues))] == [
        (cue.start * 1000, cue.end * 1000) for cue in cues
    ]


@pytest.mark.parametrize("write", [to_srt, to_vtt])
def test_ffmpeg_finds_no_markup_in_what_is_written(tmp_path, write):
    texts = [AWKWARD, *NOT_MARKUP]
    (tmp_path / "a").write_text(write(Cue(Fraction(n), Fraction(n + 1), text) for n, text in enumerate(texts)), "utf-8")
    script = ffmpeg("-i", tmp_path / "a", "-f", "ass", "-").decode()
    shown = [line.split(",", 9)[9] for line in script.splitlines() if line.startswith("Dialogue:")]
    assert not re.search(r"\{\\|\\[Nnh]", "".join(shown))
    # ffmpeg writes a brace that is text as `\{`, or in later versions as `\{{}`.
    assert [re.sub(rf"\\(?=[{{}}])|(?<=\{{)\{{\}}|{WORD_JOINER}", "", line) for line in shown] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "talk.srt has no captions"),
        ("Just some notes.", "talk.srt has no captions"),
        (SRT.replace("00:01:04,000", "00:00:04,000"), "line 7: the cue ends before it starts"),
        (SRT.replace("00:01:03,000 -->", "00:01:03,000 ->"), "line 7: `00:01:03,000 -> 00:01:04,000` is not a start"),
        (SRT.replace("00:01:03,000", "00:01:03:12"), "line 7"),
        (SRT.replace("00:01:03,000", "00:00:63,000"), "line 7"),
        (ASS.replace("Style, Name, ", ""), "its cues do not have the ten usual fields"),
        (TTML[:-9], "cannot be read as TTML: .* line 7"),
        (TTML.replace('"1s"', '"25f"'), "Unsupported time expression: 25f"),
        (TTML.replace("<div>", "<div><div>").replace("</div>", "</div></div>"), "of its 2 cues, 0"),
        (MICRODVD, "counts frames, but has no first line"),
        (SRT + "x" * 6000, "over 5,000 characters"),
        pytest.param(" " * (LARGEST_BYTES + 1), "over 10 MB", id="huge"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)
