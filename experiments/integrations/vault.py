"""Moving all that is stored encrypted to a new secret key."""

from contextlib import suppress

from allauth.mfa.models import Authenticator
from django.db import transaction

from accounts.encryption import LostSecretError, decrypt, encrypt
from experiments.models.campaign import Mailer
from experiments.models.webhook import Webhook

_STORED = (
    (Mailer.objects, "password"),
    (Webhook.objects, "secret"),
    (Webhook.objects, "old_secret"),
)
_OF_AUTHENTICATOR = ("secret", "seed")  # An app's, and that of the recovery codes.


@transaction.atomic
def rekey(old_secret_key: str) -> None:
    """Move every secret that was stored under `old_secret_key` to the present key."""

    def moved(stored: str) -> str:
        with suppress(LostSecretError):
            return encrypt(decrypt(stored, old_secret_key))
        return stored

    for rows, field in _STORED:
        for pk, stored in rows.values_list("pk", field):
            rows.filter(pk=pk).update(**{field: moved(stored)})
    for authenticator in Authenticator.objects.all():
        for name in authenticator.data.keys() & _OF_AUTHENTICATOR:
            authenticator.data[name] = moved(authenticator.data[name])
        authenticator.save(update_fields=["data"])
