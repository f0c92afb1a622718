"""The key that seals the records."""

import base64
import contextlib
import hmac
import os
import tempfile
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ..errors import EchoslideError
from ..settings import settings

_NONCE = 12


class Damaged(EchoslideError):
    """A sealed value has changed since it was written. The store has already checked that the key is right."""

    def __init__(self, what: str = "This record") -> None:
        super().__init__(f"{what} is damaged, and cannot be read. The other records are not affected.")


class Key:
    def __init__(self, secret: bytes) -> None:
        self._cipher = AESGCM(hmac.digest(secret, b"seal", "sha256"))
        self._tagging = hmac.digest(secret, b"tag", "sha256")

    @classmethod
    def throwaway(cls) -> "Key":
        return cls(os.urandom(32))

    @classmethod
    def of(cls, folder: Path, may_create: bool) -> "Key":
        """From `ECHOSLIDE_KEY` or the folder's key file. Only a new store may be given a new key."""
        path, text = folder / "key", settings().key
        if not text and not path.exists():
            if not may_create:
                raise EchoslideError(f"The records are encrypted, and their key is missing. Put it back at {path}.")
            # Linked into place whole, so that two first runs agree on one key.
            with tempfile.NamedTemporaryFile(dir=folder) as fresh:
                fresh.write(base64.urlsafe_b64encode(os.urandom(32)))
                fresh.flush()
                os.fsync(fresh.fileno())
                with contextlib.suppress(FileExistsError):
                    os.link(fresh.name, path)
        try:
            secret = base64.urlsafe_b64decode(text or path.read_bytes())
        except ValueError:
            secret = b""
        if len(secret) != 32:
            raise EchoslideError("The key is damaged: it should be 32 bytes in base64. Restore it from your copy.")
        return cls(secret)

    def seal(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        try:
            return self._cipher.decrypt(sealed[:_NONCE], memoryview(sealed)[_NONCE:], None)
        except (InvalidTag, ValueError):
            raise Damaged from None

    def opens(self, sealed: bytes) -> bool:
        try:
            self.open(sealed)
        except Damaged:
            return False
        return True

    def tag(self, text: str) -> str:
        """A stand-in for an identifier that can be looked up but not read back."""
        return hmac.digest(self._tagging, text.encode(), "sha256").hex()
