from django.db import models

from experiments.models.fields import ExactField, raw_key

# Sums are whole millionths, and sums of products whole millionths squared.
UNIT = 1_000_000


class Count(models.Model):
    """The totals of one variant in one period, for one segment and goal."""

    experiment = raw_key("experiments.Experiment")
    segment = models.TextField(blank=True)  # "name=value", or empty for all visitors.
    goal = models.CharField(max_length=64, blank=True)  # Empty on the row that counts visitors.
    allocation = raw_key("experiments.Allocation")
    day = models.IntegerField()  # Of the exposure: days since 1970, in UTC.
    variant = models.PositiveSmallIntegerField()

    visitors = models.BigIntegerField(default=0)
    converters = models.BigIntegerField(default=0)
    total = ExactField(default=0)
    squares = ExactField(default=0)
    capped = ExactField(default=0)
    capped_squares = ExactField(default=0)
    before = ExactField(default=0)
    before_squares = ExactField(default=0)
    products = ExactField(default=0)  # Of before and capped.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["experiment", "segment", "goal", "allocation", "day", "variant"],
                name="one_count",
            )
        ]

    def __str__(self) -> str:
        return f"{self.goal or 'visitors'} on day {self.day}"


class Segment(models.Model):
    """A value that an experiment counts by itself. Values past the limit are counted as other."""

    experiment = models.ForeignKey(
        "experiments.Experiment", models.CASCADE, related_name="segments"
    )
    name = models.CharField(max_length=64)
    value = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("experiment", "name", "value", name="one_segment")]

    def __str__(self) -> str:
        return f"{self.name}={self.value}"
