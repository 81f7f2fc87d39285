from fractions import Fraction

from studiobay.video.cues import Cue, to_srt
from tests.support.bay import step


async def test_a_long_transcript_is_printed_whole_with_what_was_cut(bay):
    src = bay.footage(seconds=4)
    texts = ["Well, um, hello.", "Not this.", *(f"This is sentence {number} of many." for number in range(400))]
    starts = [Fraction(0), Fraction(1), *(2 + Fraction(number, 200) for number in range(401))]
    (bay.home / "inbox" / "a.srt").write_text(to_srt(map(Cue, starts, starts[1:], texts)))
    heard = step("ingest", src=src), step("assemble"), step("transcribe", src="inbox/a.srt")
    await bay.edit(*heard, step("cut_range", start=1, end=2))

    lines = (await bay.cli("transcript", "p")).out.splitlines()
    assert lines[:3] == ["0:00.0  Well, um, hello.", "0:01.0  [cut: Not this.]", f"0:01.0  {texts[2]}"]
    assert [line[8:] for line in lines[2:]] == texts[2:]
    assert (await bay.cli("transcript", "p", "--asset", "a", "--start", "0:01", "--end", "2")).out == lines[1] + "\n"
    assert "Not this" not in (await bay.cli("transcript", "p", "--no-cuts")).out
