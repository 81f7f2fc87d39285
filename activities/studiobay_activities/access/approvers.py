"""Whose yes counts, and whether a decision is really theirs."""

import base64
from collections.abc import Mapping, Sequence

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_ssh_public_key

from studiobay.acts.decision import Decision
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean
from studiobay_engine.seam.components import ApproverPolicy


class Approvers(ApproverPolicy):
    def __init__(self, keys: Mapping[str, str], by_channel: Mapping[str, Sequence[str]]) -> None:
        self._keys = {name: _public_key(name, key) for name, key in keys.items()}
        self._by_channel = by_channel
        for channel, names in by_channel.items():
            for name in set(names) - set(keys):
                message = f"[channels.{channel}] lists the approver `{name}`, who has no key under [approvers]."
                raise Refusal(message, did_you_mean(name, keys))

    def signers(self, subject: Json) -> tuple[str, ...]:
        """Those who may decide about this. With none, anyone may, and the record says "unverified"."""
        return tuple(self._by_channel.get(str(subject.get("channel"))) or self._keys)

    def key_of(self, name: str) -> str:
        """For the record, so that a signature can still be checked when the settings have changed."""
        return self._keys[name].public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()

    def objection(self, run: str, decision: Decision, subject: Json) -> str | None:
        """Why the decision does not count, if it does not."""
        if not (signers := self.signers(subject)):
            return None
        if decision.signature is None:
            return f"It is not signed, and must be, by one of: {', '.join(signers)}."
        if decision.by not in signers:
            return f"`{decision.by}` may not decide here; only {', '.join(signers)} may."
        try:
            self._keys[decision.by].verify(base64.b64decode(decision.signature), decision.signed_text(run))
        except (InvalidSignature, ValueError):
            return f"The signature is not that of `{decision.by}` on this decision."
        return None


def _public_key(name: str, text: str) -> Ed25519PublicKey:
    try:
        key = load_ssh_public_key(text.strip().encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise Refusal(f"[approvers]: `{name}` has no Ed25519 key.", "Paste the line that starts with ssh-ed25519.")
    return key
