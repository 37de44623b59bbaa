from django.db import models
from django.utils import timezone


class AllocationQuerySet(models.QuerySet["Allocation"]):
    def current(self) -> "AllocationQuerySet":
        """The allocation in force for each experiment and context."""
        latest = self.order_by().values("experiment", "context").annotate(last=models.Max("id"))
        return self.filter(id__in=latest.values("last"))


class Allocation(models.Model):
    """One set of weights. Append-only: publish with `lifecycle.publish`."""

    experiment = models.ForeignKey(
        "experiments.Experiment", models.CASCADE, related_name="allocations"
    )
    context = models.TextField(blank=True)  # Empty serves every context without its own.
    weights = models.JSONField()  # By variant position, summing to 1. Later variants are absent.
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    objects = AllocationQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason
