import re
import secrets

from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from experiments.models.fields import between, raw_key, validate_text

MAX_BODY = 200_000
RECIPIENT_ID = re.compile(r"e_[0-9a-f]{24}")
TOPIC_PATTERN = r"^arn:aws(-cn|-us-gov)?:sns:[a-z]{2}(-[a-z]+)+-[0-9]:[0-9]{12}:[\w-]{1,256}\Z"

one_line = RegexValidator(r"^[^\x00-\x1f\x7f\ud800-\udfff]*\Z", "Keep this on one line.")


def new_mail_key() -> str:
    return secrets.token_hex(32)


class Mailer(models.Model):
    """How a project sends email."""

    class Security(models.TextChoices):
        STARTTLS = "starttls", "STARTTLS, usually port 587"
        TLS = "tls", "TLS, usually port 465"
        NONE = "none", "None"

    project = models.OneToOneField("accounts.Project", models.CASCADE, primary_key=True)
    # Signs links and hashes addresses. It lives here, not in the settings, so that neither a
    # restore nor a new secret key can break sent links or empty the suppression list.
    key = models.CharField(max_length=64, default=new_mail_key, editable=False)
    host = models.CharField("SMTP host", max_length=253, blank=True)
    port = models.IntegerField(default=587, validators=between(1, 65_535))
    security = models.CharField(max_length=10, choices=Security, default=Security.STARTTLS)
    username = models.CharField(max_length=200, blank=True, validators=[one_line])
    password = models.TextField(blank=True, editable=False)  # Encrypted.
    rate = models.IntegerField(
        "messages per second",
        default=10,
        validators=between(1, 100_000),
        help_text="At most what your provider allows.",
    )
    configuration_set = models.CharField(
        "SES configuration set",
        max_length=64,
        blank=True,
        validators=[RegexValidator(r"^[A-Za-z0-9_-]+\Z", "Use letters, digits, - and _ only.")],
    )
    topic = models.CharField(
        "SNS topic ARN",
        max_length=320,
        blank=True,
        validators=[
            RegexValidator(
                TOPIC_PATTERN, "An ARN looks like arn:aws:sns:us-east-1:123456789012:ses-events."
            )
        ],
    )
    topic_confirmed = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return self.host

    @property
    def hostname(self) -> str:
        return self.host.strip("[]")  # The brackets of an IPv6 address.


class Campaign(models.Model):
    """The sending side of an experiment whose variants are emails."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        SENDING = "sending"
        PAUSED = "paused"
        STOPPED = "stopped"
        DONE = "done"

    class Channel(models.TextChoices):
        SMTP = "smtp", "Liftwise, through the project's mail server"
        EXPORT = "export", "Another sender, from a file for each wave"

    class Format(models.TextChoices):
        TEXT = "text", "Plain text"
        HTML = "html", "HTML"

    experiment = models.OneToOneField("experiments.Experiment", models.CASCADE, primary_key=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, editable=False)
    channel = models.CharField("sent by", max_length=10, choices=Channel, default=Channel.SMTP)
    format = models.CharField("body format", max_length=10, choices=Format, default=Format.TEXT)
    from_name = models.CharField(max_length=100, blank=True, validators=[one_line])
    from_address = models.CharField(max_length=254, blank=True)
    reply_to = models.CharField(max_length=254, blank=True)
    wave_count = models.IntegerField("waves", default=5, validators=between(1, 50))
    wave_hours = models.FloatField("hours between waves", default=2, validators=between(0, 720))
    columns = models.JSONField(default=list, editable=False)  # Of the lists uploaded.
    problem = models.TextField(blank=True, editable=False)
    next_wave_at = models.DateTimeField(null=True, editable=False)
    due_at = models.DateTimeField(null=True, editable=False, db_index=True)  # For the sender.

    class Meta:
        ordering = ["-experiment_id"]

    def __str__(self) -> str:
        return str(self.experiment)

    def lock(self) -> None:
        """Within a transaction, wait for other writers of this campaign, and read it afresh."""
        locked = Campaign.objects.select_for_update(no_key=True)
        names = [field.name for field in self._meta.fields if not field.primary_key]
        self.refresh_from_db(fields=names, from_queryset=locked)

    def unsent(self) -> "models.QuerySet[Recipient]":
        states = Recipient.Status
        return self.recipients.filter(status__in=[states.WAITING, states.DEFERRED, states.SENDING])

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def is_export(self) -> bool:
        return self.channel == self.Channel.EXPORT


class Message(models.Model):
    """What one variant says."""

    variant = models.OneToOneField("experiments.Variant", models.CASCADE, primary_key=True)
    subject = models.CharField(max_length=300, validators=[one_line])
    body = models.TextField(blank=True, validators=[validate_text])
    links = models.JSONField(default=list, editable=False)  # Tracked links name them by index.

    def __str__(self) -> str:
        return self.subject


class Wave(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="waves")
    number = models.PositiveSmallIntegerField()
    size = models.IntegerField()
    taken = models.IntegerField(default=0)
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("campaign", "number", name="one_wave")]

    def __str__(self) -> str:
        return f"Wave {self.number}"


class Recipient(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting"
        SUPPRESSED = "suppressed"
        DEFERRED = "deferred"  # Certainly not sent, and to be tried again.
        SENDING = "sending"
        UNKNOWN = "unknown"  # Perhaps sent, so never sent again.
        EXPORTED = "exported"
        SENT = "sent"
        DELIVERED = "delivered"
        REFUSED = "refused"
        BOUNCED = "bounced"
        COMPLAINED = "complained"

    FLAGS = ("opened", "clicked", "scanned", "unsubscribed")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="recipients")
    visitor = models.CharField(max_length=26)  # Random, so its order shuffles the list.
    digest = models.CharField(max_length=32)
    address = models.CharField(max_length=254, blank=True)  # Empty once erased.
    fields = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, db_default=Status.WAITING)
    detail = models.TextField(blank=True, db_default="")
    wave = models.PositiveSmallIntegerField(null=True)
    variant = models.PositiveSmallIntegerField(null=True)  # Its position.
    deferrals = models.PositiveSmallIntegerField(db_default=0)
    retry_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    ses_id = models.CharField(max_length=100, blank=True, db_default="")
    opened = models.BooleanField(db_default=False)
    clicked = models.BooleanField(db_default=False)
    scanned = models.BooleanField(db_default=False)
    unsubscribed = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["visitor"], name="one_recipient_per_visitor"),
            models.UniqueConstraint(fields=["digest", "campaign"], name="one_recipient"),
        ]
        indexes = [models.Index(fields=["status", "campaign", "visitor"], name="send_queue")]

    def __str__(self) -> str:
        return self.visitor

    @property
    def is_erased(self) -> bool:
        return not self.address


class Hit(models.Model):
    """A request for a link, kept for the moment it takes to tell a person from a scanner."""

    recipient = raw_key("experiments.Recipient")  # A cascade would load a whole list to delete it.
    link = models.CharField(max_length=20)
    robot = models.BooleanField()
    time = models.DateTimeField()
    stored_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("recipient", "link", "robot", name="one_hit")]

    def __str__(self) -> str:
        return f"{self.link} by {self.recipient}"


class Suppression(models.Model):
    """An address that no campaign of the project may mail."""

    class Reason(models.TextChoices):
        UNSUBSCRIBED = "unsubscribed"
        BOUNCED = "bounced"
        COMPLAINED = "complained"
        ADDED = "added", "Added by a member"
        ERASED = "erased"

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="suppressions")
    digest = models.CharField(max_length=32)
    address = models.CharField(max_length=254, blank=True)  # Empty once erased.
    reason = models.CharField(max_length=12, choices=Reason)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint("project", "digest", name="one_suppression")]

    def __str__(self) -> str:
        return self.address or "An erased address"
