import secrets
from typing import Any

from django.db import models


def new_public_key() -> str:
    return f"pk_{secrets.token_hex(12)}"


def new_config_version() -> str:
    return secrets.token_hex(8)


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

    def save(self, **options: Any) -> None:  # type: ignore[override]
        super().save(**options)
        self.touch()

    def touch(self) -> None:
        """Make every server process reload this project before its next answer."""
        self.config_version = new_config_version()
        Project.objects.filter(pk=self.pk).update(config_version=self.config_version)
