"""The link to a gate's review page. Its token is good for that one gate, until the gate expires."""

import hmac
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlencode

from studiobay.model import canonical


@dataclass(frozen=True)
class ReviewLinks:
    web_url: str
    secret: str

    def url(self, run: str, gate: str, expires_at: datetime) -> str:
        query = {"run": run, "gate": gate, "token": self.token(run, gate, math.ceil(expires_at.timestamp()))}
        return f"{self.web_url.rstrip('/')}/gate?{urlencode(query)}"

    def token(self, run: str, gate: str, expires: int) -> str:
        seal = hmac.digest(self.secret.encode(), canonical([run, gate, expires]).encode(), "sha256")
        return f"{expires}.{seal[:16].hex()}"

    def admits(self, run: str, gate: str, token: str) -> bool:
        expires = token.partition(".")[0]
        if not (expires.isdecimal() and len(expires) < 20 and int(expires) > datetime.now(UTC).timestamp()):
            return False
        return hmac.compare_digest(token.encode(), self.token(run, gate, int(expires)).encode())
