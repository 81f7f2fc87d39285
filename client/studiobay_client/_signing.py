"""What signs a decision."""

from typing import Protocol


class Signer(Protocol):
    """An Ed25519 private key from `cryptography` is one. So is anything that asks an agent or a key service."""

    def sign(self, data: bytes, /) -> bytes: ...
