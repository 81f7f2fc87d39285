"""The voices that the settings name."""

import math
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Protocol

from studiobay.base.money import Micros, to_micros
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean
from studiobay_activities.speech.endpoint import EndpointVoice
from studiobay_activities.speech.piper import PiperVoice
from studiobay_activities.speech.settings import VoiceSettings

_BUILT_IN = {"ljspeech": VoiceSettings(piper="en_US-ljspeech-medium")}
"""So that narration works before any voice is set up. Its recordings are in the public domain."""


class Voice(Protocol):
    def check(self) -> None:
        """Refuse if it cannot speak on this machine."""

    async def speak(self, text: str, target: Path) -> None:
        """Write the speech to `target`, as a WAV file."""


class Voices:
    def __init__(self, settings: Mapping[str, VoiceSettings], home: Path) -> None:
        self._settings = {**settings, **{name: voice for name, voice in _BUILT_IN.items() if name not in settings}}
        self._home = home

    def resolve(self, name: str | None) -> str:
        """The name as the settings spell it. None is the first voice."""
        if name is None:
            return next(iter(self._settings))
        known = name if name in self._settings else {known.lower(): known for known in self._settings}.get(name.lower())
        if known is None:
            hint = f"{did_you_mean(name, self._settings)} Voices are named under [voices.NAME] in the settings."
            raise Refusal(f"There is no voice `{name}`.", hint)
        return known

    def named(self, name: str | None) -> Voice:
        settings = self._settings[name := self.resolve(name)]
        return PiperVoice(name, settings, self._home) if settings.piper else EndpointVoice(name, settings)

    def cost(self, name: str | None, characters: int) -> Micros:
        price = self._settings[self.resolve(name)].usd_per_million_characters
        return math.ceil(Fraction(to_micros(price) * characters, 1_000_000))
