from django.db import models
from django.utils import timezone


class ReportQuerySet(models.QuerySet["Report"]):
    def outdate(self) -> None:
        self.update(revision=models.F("revision") + 1)

    def outdated(self) -> "ReportQuerySet":
        return self.filter(revision__gt=models.F("computed_revision"))

    def due(self) -> "ReportQuerySet":
        now = timezone.now()
        return (self.outdated() | self.filter(wakes_at__lte=now)).exclude(rests_until__gt=now)


class Report(models.Model):
    """An experiment's latest results. Read them through `analysis.refresh.current_report`."""

    experiment = models.OneToOneField(
        "experiments.Experiment", models.CASCADE, primary_key=True, related_name="report"
    )
    data = models.JSONField(default=dict)
    # Variants that a guardrail shows to do harm: key -> what was shown. Blocks their rollout.
    harmed = models.JSONField(default=dict)
    # What the counts cannot tell, such as a frozen verdict: see `analysis.memory`.
    memory = models.JSONField(default=dict)
    revision = models.BigIntegerField(default=1)  # Rises with each change of counts or settings.
    computed_revision = models.BigIntegerField(default=0)
    computed_at = models.DateTimeField(null=True)
    rests_until = models.DateTimeField(null=True)  # The background task leaves it until then.
    wakes_at = models.DateTimeField(null=True)  # When time alone will change it.
    failing = models.BooleanField(default=False)

    objects = ReportQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Report of {self.experiment}"

    @property
    def is_outdated(self) -> bool:
        return self.revision > self.computed_revision
