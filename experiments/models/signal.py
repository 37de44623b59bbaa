from django.db import models

from experiments.models.experiment import Experiment


class Signal(models.Model):
    """The latest word from visitors' browsers on how the install is doing."""

    class Kind(models.TextChoices):
        TAG = "tag"  # The snippet ran; the detail is the page.
        ERROR = "error"  # A variant's code failed.
        SELECTOR = "selector"  # In a preview; the detail is what matched nothing.
        ORIGIN = "origin"  # A site that is not allowed tried to report; the detail is its origin.

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="signals")
    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.CharField(max_length=129, blank=True)  # "experiment/variant", or empty.
    detail = models.TextField(blank=True)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "subject"], name="one_signal")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"

    @classmethod
    def forget(cls, experiment: Experiment, variant: str = "") -> None:
        """Drop what browsers said of one variant, or all, when it no longer applies."""
        about = {"subject" if variant else "subject__startswith": f"{experiment.key}/{variant}"}
        cls.objects.filter(project=experiment.project_id, **about).delete()
