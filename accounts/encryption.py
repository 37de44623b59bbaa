"""Encrypts the secrets that must be read back, under the install's secret key."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


class LostSecretError(Exception):
    """It was stored under another secret key."""


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str, secret_key: str | None = None) -> str:
    try:
        return _cipher(secret_key).decrypt(stored).decode()
    except InvalidToken:
        raise LostSecretError from None


def _cipher(secret_key: str | None = None) -> Fernet:
    key = salted_hmac("liftwise.vault", "", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
