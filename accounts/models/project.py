import secrets
import zoneinfo
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from babel.numbers import is_currency
from django.core.exceptions import ValidationError
from django.db import models

from accounts.addresses import normalise_domain, normalise_origin

MAX_ADDRESSES = 200
KEY_STEM_LENGTH = 27  # This much of a public key names its project, and outlasts a rotation.


def new_public_key() -> str:
    return f"pk_{secrets.token_hex(12)}"


def new_config_version() -> str:
    return secrets.token_hex(8)


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def _time_zone(name: str) -> str:
    if name not in time_zones():
        raise ValidationError(f"“{name}” is not a time zone, such as Europe/Paris or UTC.")
    return name


def _currency(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValidationError(f"“{code}” is not a currency code, such as EUR or USD.")
    return code.upper()


def _addresses(normalise: Callable[[str], str], entries: object) -> list[str]:
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise ValidationError("Give a list of addresses.")
    if len(entries) > MAX_ADDRESSES:
        raise ValidationError(f"List at most {MAX_ADDRESSES} addresses.")
    addresses = []
    for entry in entries:
        try:
            addresses.append(normalise(entry))
        except ValueError as error:
            raise ValidationError(f"“{entry[:100]}” cannot be used: {error}.") from error
    return list(dict.fromkeys(addresses))


NORMALISERS: dict[str, Callable[[Any], object]] = {
    "allowed_origins": partial(_addresses, normalise_origin),
    "domains": partial(_addresses, normalise_domain),
    "time_zone": _time_zone,
    "currency": _currency,
}


class Project(models.Model):
    organisation = models.ForeignKey(
        "accounts.Organisation", models.CASCADE, related_name="projects"
    )
    name = models.CharField(max_length=100)
    public_key = models.CharField(max_length=40, unique=True, default=new_public_key)
    allowed_origins = models.JSONField(
        default=list, blank=True, help_text="Sites that may report visitors. Empty allows any."
    )
    domains = models.JSONField(
        default=list, blank=True, help_text="Domains across which a visitor stays one visitor."
    )
    requires_consent = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, default="UTC")
    currency = models.CharField(max_length=3, default="USD")
    is_demo = models.BooleanField(default=False, editable=False)
    enrolling = models.BooleanField(default=True, editable=False)  # False past a plan's limit.
    config_version = models.CharField(max_length=16, default=new_config_version, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        super().save(**options)
        self.touch()

    def clean(self) -> None:
        errors = {}
        for field, normalise in NORMALISERS.items():
            try:
                setattr(self, field, normalise(getattr(self, field)))
            except ValidationError as error:
                errors[field] = error
        if errors:
            raise ValidationError(errors)

    def touch(self) -> None:
        """Make every server process reload this project before its next answer."""
        self.config_version = new_config_version()
        Project.objects.filter(pk=self.pk).update(config_version=self.config_version)
