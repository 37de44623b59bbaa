from django.db import models
from django.utils import timezone


class Notice(models.Model):
    """Something worth telling, stored with the change itself. Webhooks and email send it on."""

    class Kind(models.TextChoices):
        STARTED = "started"
        FINISHED = "finished"
        VERDICT = "verdict"
        WEIGHTS_CHANGED = "weights_changed"
        GRADUATED = "graduated"
        HEALTH_ALERT = "health_alert"

    experiment = models.ForeignKey("experiments.Experiment", models.CASCADE, related_name="notices")
    kind = models.CharField(max_length=20, choices=Kind)
    message = models.TextField()
    data = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    dispatched = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["id"], condition=models.Q(dispatched=False), name="notices_to_send"
            )
        ]

    def __str__(self) -> str:
        return self.message
