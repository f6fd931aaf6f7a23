"""Delivers signed webhooks."""

import hashlib
import hmac
import json
from dataclasses import dataclass
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from .settings import Settings


@dataclass
class Receipt:
    url: str
    status: int

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


class Courier:
    def __init__(self, settings: Settings):
        self.settings = settings

    def deliver(self, url: str, event: dict) -> Receipt:
        body = json.dumps(event).encode()
        return self._post(url, body)

    def _post(self, url: str, body: bytes) -> Receipt:
        headers = {"X-Signature": self._sign(body)}
        request = Request(url, body, headers)
        timeout = self.settings.timeout
        try:
            with urlopen(request, timeout=timeout) as reply:
                return Receipt(url, reply.status)
        except HTTPError as error:
            return Receipt(url, error.code)

    def _sign(self, body: bytes) -> str:
        key = self.settings.signing_key
        return hmac.new(key, body, hashlib.sha256).hexdigest()
