from django.db import models

from experiments.models import sql
from experiments.models.fields import MAX_ID_LENGTH, raw_key


class Event(models.Model):
    """Something that a visitor did. Write through `delivery.store`."""

    project = raw_key("accounts.Project")
    visitor = models.CharField(max_length=MAX_ID_LENGTH)
    goal = models.CharField(max_length=64)
    # The sender's id for the event. NULL, unlike an empty string, never collides.
    key = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # noqa: DJ001
    value = models.FloatField(null=True)
    time = models.BigIntegerField()
    # For a refund, the key of the purchase. With no value, it refunds all of it.
    refunds = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # noqa: DJ001

    item = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # noqa: DJ001  In a ranking.
    public = models.BooleanField(db_default=False)  # Only the public key has vouched for it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "goal", "key"], name="one_event")]
        indexes = [
            models.Index(fields=["project", "visitor"], name="events_of_visitor"),
            models.Index(fields=["project", "id"], name="latest_events"),
            models.Index(fields=["project", "goal", "id"], name="latest_events_of_goal"),
            models.Index(
                fields=["project", "refunds"],
                condition=models.Q(refunds__isnull=False),
                name="refunds_of_purchase",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.goal} by {self.visitor}"

    @classmethod
    def fired(cls) -> models.Q:
        """Whether a goal has any event, in a query of goals."""
        its = cls.objects.filter(project=models.OuterRef("project"), goal=models.OuterRef("key"))
        # Unordered, PostgreSQL scans the table in the hope of an early match.
        return sql.probe(its.order_by("key"))
