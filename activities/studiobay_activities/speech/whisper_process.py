"""The process that runs Whisper. It is apart from the worker so that a cancel can end it and its memory goes with it.

It reads one `Request` from standard input and writes a `Report` a line.
"""

import sys
import wave
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from studiobay.base.model import Model
from studiobay.base.problems import Problem, Refusal
from studiobay_activities.speech.inventions import Segment, is_invented
from studiobay_activities.speech.utterances import LONGEST_PAUSE, WINDOW_SECONDS, Heard, Span, windows, words_in

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

RATE = 16_000

_PIECE_SECONDS = 600
"""The speech detector holds all that it is given, so a long recording goes in pieces."""
_HESITANT = "Um, so, uh, I was, erm, going to say, hmm, this."
"""Whisper tidies fillers away unless it is primed with some, and `cut_fillers` can only cut what is written."""


class Request(Model):
    sound: str
    """A mono 16-bit WAV file at `RATE`."""
    model: str
    device: str
    language: str | None
    vocabulary: tuple[str, ...]


class Report(Model):
    language: str | None = None
    words: tuple[tuple[float, float, str], ...] = ()
    lag: float = 0
    """Seconds to add to the times of all words so far."""
    problem: Problem | None = None


def listen(request: Request) -> Iterator[Report]:
    from studiobay_activities.speech.word_lag import WordLag

    model, language, lag = _load(request), request.language, WordLag()
    if language and language not in model.supported_languages:
        known = ", ".join(model.supported_languages)
        raise Refusal(f"The model `{request.model}` has no language `{language}`.", f"Choose from: {known}.")
    for offset, samples in pieces(request.sound):
        speech = _speech_in(samples)
        if speech and not language:
            language = model.detect_language(_joined(samples, speech))[0] if model.model.is_multilingual else "en"
        for window in windows(speech, len(samples) / RATE):
            heard = words_in(window, partial(_hear, model, language, request.vocabulary, samples, speech))
            lag.note(heard, samples, RATE)
            words = [(offset + start, offset + end, text) for start, end, text in heard]
            yield Report(language=language, words=words, lag=lag.seconds)


def _speech_in(samples: "NDArray[float32]") -> list[Span]:
    from faster_whisper.vad import get_speech_timestamps

    longest = WINDOW_SECONDS - LONGEST_PAUSE
    found = get_speech_timestamps(samples, min_silence_duration_ms=200, speech_pad_ms=0, max_speech_duration_s=longest)
    return [(span["start"] / RATE, span["end"] / RATE) for span in found]


def _hear(
    model: Any,
    language: str | None,
    vocabulary: Sequence[str],
    samples: "NDArray[float32]",
    speech: Sequence[Span],
    parts: Sequence[Span],
) -> list[Heard]:
    segments, _ = model.transcribe(
        _joined(samples, parts),
        language=language,
        word_timestamps=True,
        condition_on_previous_text=False,  # One misheard part would otherwise mislead all that follow.
        hotwords=" ".join([*(f"{word}." for word in vocabulary), _HESITANT * (language == "en")]).strip(),
    )
    heard = (
        Segment(
            heard_from=segment.seek / model.frames_per_second,
            words=[(word.start, word.end, word.word) for word in segment.words],
            probabilities=[word.probability for word in segment.words],
        )
        for segment in segments
    )
    return [word for segment in heard if not is_invented(segment, parts, speech) for word in segment.words]


def _joined(samples: "NDArray[float32]", parts: Sequence[Span]) -> "NDArray[float32]":
    import numpy as np

    return np.concatenate([samples[round(start * RATE) : round(end * RATE)] for start, end in parts])


def _load(request: Request) -> Any:
    from faster_whisper import WhisperModel

    try:
        return WhisperModel(request.model, device=request.device, compute_type="auto")
    except (OSError, ValueError, RuntimeError) as error:
        raise Refusal(
            f"The Whisper model `{request.model}` could not be loaded: {error}",
            "Check `model` under [speech] in the home's studiobay.toml, and start StudioBay again. Give a size such as "
            "`small`, which is downloaded on first use, or a repository or folder in CTranslate2's format.",
        ) from None


def pieces(sound: str, seconds: int = _PIECE_SECONDS) -> Iterator[tuple[float, "NDArray[float32]"]]:
    """Each piece ends at the quietest quarter second of its last tenth, so that no word is split."""
    import numpy as np

    with wave.open(sound) as file:
        while (start := file.tell()) < file.getnframes():
            samples = np.frombuffer(file.readframes(seconds * RATE), "<i2").astype(np.float32) / np.float32(32768)
            if len(samples) == seconds * RATE and file.tell() < file.getnframes():
                levels = np.abs(samples).reshape(-1, RATE // 4).mean(axis=1)
                searched = len(levels) * 9 // 10
                samples = samples[: int((searched + int(levels[searched:].argmin()) + 0.5) * RATE / 4)]
                file.setpos(start + len(samples))
            if not len(samples):
                return
            yield start / RATE, samples


def main() -> None:
    try:
        for report in listen(Request.model_validate_json(sys.stdin.buffer.read())):
            _send(report)
    except Refusal as refusal:
        _send(Report(problem=refusal.problems[0]))


def _send(report: Report) -> None:
    sys.stdout.buffer.write(report.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
