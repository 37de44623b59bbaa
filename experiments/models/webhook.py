import secrets

from django.db import models
from django.utils import timezone

from experiments.models.notice import Notice


def new_delivery_key() -> str:
    return f"msg_{secrets.token_hex(16)}"


def all_events() -> list[str]:
    return [f"experiment.{kind}" for kind in Notice.Kind.values]


class Webhook(models.Model):
    """An address that is told of a project's notices."""

    class Format(models.TextChoices):
        JSON = "json", "JSON, for your own code"
        SLACK = "slack", "A Slack message"

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="webhooks")
    url = models.CharField("URL", max_length=2_000)
    format = models.CharField(max_length=10, choices=Format, default=Format.JSON)
    events = models.JSONField(default=all_events, blank=True)
    enabled = models.BooleanField(default=True)
    problem = models.TextField(blank=True, editable=False)  # Why Liftwise turned it off.
    secret = models.TextField(editable=False)  # Encrypted, as is the one before it.
    old_secret = models.TextField(blank=True, editable=False)
    rotated_at = models.DateTimeField(null=True, editable=False)
    rests_until = models.DateTimeField(default=timezone.now, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """The host alone: the rest of a URL such as Slack's is a secret."""
        return self.url.partition("://")[2].partition("/")[0].partition("?")[0]


class Delivery(models.Model):
    """One event for one webhook, and how its latest attempt went."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    key = models.CharField(max_length=36, default=new_delivery_key)
    event = models.CharField(max_length=40)
    body = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    result = models.TextField(blank=True)
    attempted_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return self.key


class Alert(models.Model):
    """An email that one member is still owed."""

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="+")
    membership = models.ForeignKey("accounts.Membership", models.CASCADE, related_name="+")
    subject = models.TextField()
    body = models.TextField()
    due_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.subject


class Mute(models.Model):
    """A member who wants no alerts about a project."""

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="mutes")
    membership = models.ForeignKey("accounts.Membership", models.CASCADE, related_name="mutes")

    class Meta:
        constraints = [models.UniqueConstraint("project", "membership", name="one_mute")]

    def __str__(self) -> str:
        return f"{self.membership} muted {self.project}"
