from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    signing_key: bytes
    timeout: float = 10.0
