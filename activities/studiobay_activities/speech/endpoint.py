"""A voice behind an OpenAI-compatible speech endpoint, which is how hosted and cloned voices are reached."""

import os
import re
import textwrap
import wave
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay_activities.speech.settings import VoiceSettings
from studiobay_activities.transfer.http import openai_client

_MOST_CHARACTERS = 4096
"""In one request to OpenAI's own endpoint."""
_TIMEOUT_S = 280
_WORTH_RETRYING = (408, 409, 429)


@dataclass(frozen=True)
class EndpointVoice:
    name: str
    settings: VoiceSettings

    def check(self) -> None:
        self._key()

    async def speak(self, text: str, target: Path) -> None:
        try:
            parts = [wave.open(BytesIO(answer)) async for answer in self._answers(text)]  # noqa: SIM115
        except (wave.Error, EOFError):
            hint = "Check that `base_url` names a speech endpoint that can answer in the `wav` format."
            raise Refusal(f"The voice `{self.name}` did not answer with a PCM WAV file.", hint) from None
        with wave.open(str(target), "wb") as joined:
            # A streamed answer's header cannot know its length, so only the format is taken from it.
            joined.setparams(parts[0].getparams()._replace(nframes=0))
            for part in parts:
                joined.writeframes(part.readframes(part.getnframes()))

    async def _answers(self, text: str) -> AsyncIterator[bytes]:
        import openai

        settings, key = self.settings, self._key()
        async with openai_client(settings.base_url, key, timeout_s=_TIMEOUT_S) as client:
            for part in _parts(text):
                try:
                    answer = await client.audio.speech.create(
                        model=settings.model or "", voice=settings.voice or "", input=part, response_format="wav"
                    )
                except openai.APIStatusError as error:
                    raise self._failure(error.status_code, error.response.text, key) from None
                except openai.APIConnectionError:
                    raise ConnectionError(f"The endpoint of the voice `{self.name}` did not answer.") from None
                yield answer.content

    def _key(self) -> str:
        variable = self.settings.api_key_env
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not (key and key.isascii() and key.isprintable()):
            # Not even the setting is quoted: it is where people paste the key itself by mistake.
            hint = "Set the environment variable that its `api_key_env` names, wherever the worker runs."
            raise Refusal(f"The voice `{self.name}` has no usable key.", hint)
        return key

    def _failure(self, status: int, body: str, key: str) -> Exception:
        message = f"The endpoint of the voice `{self.name}` answered {status}"
        if status in (401, 403):  # These answers often quote a part of the key.
            return Refusal(f"{message}: it does not accept the key.", "Check the variable that `api_key_env` names.")
        message += f": {shortened(body.replace(key, '[key]') if key else body, 300)}"
        if status in _WORTH_RETRYING or status >= 500:
            return ConnectionError(message)
        return Refusal(message, "Check its `base_url`, `model` and `voice` in the settings.")


def _parts(text: str) -> Iterator[str]:
    """As few requests as will hold the text, parted between sentences."""
    part = ""
    for sentence in re.split(r"(?<=[.?!])\s+", text):
        for piece in textwrap.wrap(sentence, _MOST_CHARACTERS):
            if len(part) + len(piece) >= _MOST_CHARACTERS and part:
                yield part
                part = ""
            part = f"{part} {piece}".lstrip()
    yield part
