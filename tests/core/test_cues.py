from fractions import Fraction

from studiobay.video.cues import Cue, to_srt, to_vtt

CUES = [Cue(Fraction(1, 3), Fraction(2), "One\ntwo"), Cue(Fraction(35999999, 10000), Fraction(3661), "Три")]


def test_srt_numbers_its_cues_and_carries_a_rounded_second_into_the_hour():
    assert to_srt(CUES) == "1\n00:00:00,333 --> 00:00:02,000\nOne\ntwo\n\n2\n01:00:00,000 --> 01:01:01,000\nТри\n\n"  # noqa: RUF001


def test_webvtt_escapes_markup():
    written = to_vtt([Cue(Fraction(0), Fraction(1), "a <b> & c --> d")])
    assert written == "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\na &lt;b&gt; &amp; c --&gt; d\n\n"


def test_text_cannot_start_another_cue():
    forged = [Cue(Fraction(0), Fraction(1), "a\r\n\r\n2\n00:00:05,000 --> 00:00:06,000\nb")]
    for written in (to_srt(forged), to_vtt(forged)):
        assert written.count("-->") == 1
        assert "\n\n" not in written.removeprefix("WEBVTT\n\n").rstrip()


def test_a_cue_with_no_text_is_left_out():
    assert to_srt([Cue(Fraction(0), Fraction(1), " \n"), *CUES]) == to_srt(CUES)
