"""Encrypts the secrets that must be read back, under the install's secret key."""

import base64
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken
from django.db import transaction
from django.utils.crypto import salted_hmac

from experiments.models.campaign import Mailer
from experiments.models.webhook import Webhook

_STORED = (
    (Mailer.objects, "password"),
    (Webhook.objects, "secret"),
    (Webhook.objects, "old_secret"),
)


class LostSecretError(Exception):
    """It was stored under another secret key."""


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str, secret_key: str | None = None) -> str:
    try:
        return _cipher(secret_key).decrypt(stored).decode()
    except InvalidToken:
        raise LostSecretError from None


@transaction.atomic
def rekey(old_secret_key: str) -> None:
    """Move every secret that was stored under `old_secret_key` to the present key."""
    for rows, field in _STORED:
        for pk, stored in rows.values_list("pk", field):
            with suppress(LostSecretError):
                rows.filter(pk=pk).update(**{field: encrypt(decrypt(stored, old_secret_key))})


def _cipher(secret_key: str | None = None) -> Fernet:
    key = salted_hmac("liftwise.vault", "", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
