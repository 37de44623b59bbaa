from django.db import models


class ReportQuerySet(models.QuerySet["Report"]):
    def outdate(self) -> None:
        self.update(revision=models.F("revision") + 1)

    def outdated(self) -> "ReportQuerySet":
        return self.filter(revision__gt=models.F("computed_revision"))


class Report(models.Model):
    """An experiment's latest results. Every experiment has one."""

    experiment = models.OneToOneField(
        "experiments.Experiment", models.CASCADE, primary_key=True, related_name="report"
    )
    data = models.JSONField(default=dict)
    # Variants that a guardrail shows to do harm: key -> what was shown. Blocks their rollout.
    harmed = models.JSONField(default=dict)
    revision = models.BigIntegerField(default=1)  # Rises with each change of counts or settings.
    computed_revision = models.BigIntegerField(default=0)
    computed_at = models.DateTimeField(null=True)

    objects = ReportQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Report of {self.experiment}"
