from django.db import models

from experiments.models.fields import raw_key


class Outcome(models.Model):
    """What one visitor has added to the counts of one goal, kept so that it can be taken back."""

    exposure = raw_key("experiments.Exposure")
    experiment = raw_key("experiments.Experiment")
    goal = models.CharField(max_length=64)
    converted = models.BooleanField()
    value = models.FloatField()  # 1 for a conversion; else the total after refunds.
    amount = models.FloatField()  # The part of that which comes from values: what a cap limits.
    capped = models.FloatField()
    before = models.FloatField()  # The capped total before the exposure, for CUPED.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exposure", "goal"], name="one_outcome")]
        indexes = [models.Index(fields=["experiment", "goal", "amount"], name="outcomes_by_amount")]

    def __str__(self) -> str:
        return f"{self.goal}: {self.value}"
