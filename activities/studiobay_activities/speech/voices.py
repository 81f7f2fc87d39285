"""The voices that the settings name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from studiobay.money import Micros, to_micros
from studiobay.problems import Refusal
from studiobay.spelling import did_you_mean
from studiobay_activities.speech.endpoint import EndpointVoice
from studiobay_activities.speech.piper import PiperVoice
from studiobay_activities.speech.settings import VoiceSettings

DEFAULT = "default"
_BUILT_IN = VoiceSettings(piper="en_US-ljspeech-medium")


class Voice(Protocol):
    def check(self) -> None:
        """Refuse if it cannot speak on this machine."""

    async def speak(self, text: str, target: Path) -> None:
        """Write the speech to `target`, as a WAV file."""


class Voices:
    def __init__(self, settings: Mapping[str, VoiceSettings], home: Path) -> None:
        self._settings = {DEFAULT: next(iter(settings.values()), _BUILT_IN), **settings}
        self._home = home

    def named(self, name: str) -> Voice:
        settings = self._settings_of(name)
        return PiperVoice(name, settings, self._home) if settings.piper else EndpointVoice(name, settings)

    def cost(self, name: str, characters: int) -> Micros:
        return -(-to_micros(self._settings_of(name).usd_per_million_characters) * characters // 1_000_000)

    def _settings_of(self, name: str) -> VoiceSettings:
        by_folded = {known.lower(): settings for known, settings in self._settings.items()}
        if (settings := self._settings.get(name) or by_folded.get(name.lower())) is None:
            hint = f"{did_you_mean(name, self._settings)} Voices are named under [voices.NAME] in the settings."
            raise Refusal(f"There is no voice `{name}`.", hint)
        return settings
