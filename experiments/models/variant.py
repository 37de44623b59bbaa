from django.db import models

from experiments.models.changes import validate_changes, validate_page_url
from experiments.models.fields import between, validate_key, validate_payload, validate_text


class Variant(models.Model):
    """One thing to show. Position 0 is the control; after the start, positions never change."""

    experiment = models.ForeignKey(
        "experiments.Experiment", models.CASCADE, related_name="variants"
    )
    position = models.PositiveSmallIntegerField(default=0, editable=False)
    key = models.CharField(max_length=64, validators=[validate_key])
    name = models.CharField(max_length=200, blank=True, validators=[validate_text])
    weight = models.FloatField(
        default=1.0,
        validators=between(0, 1e9),
        help_text="Relative to the others. 0 retires the variant: it gets no new visitors.",
    )
    payload = models.JSONField(null=True, blank=True, validators=[validate_payload])
    changes = models.JSONField(default=list, blank=True, validators=[validate_changes])
    redirect = models.CharField(max_length=2_000, blank=True, validators=[validate_page_url])

    floor = models.FloatField(
        null=True,
        blank=True,
        validators=between(0, 1),
        help_text="This variant's own floor in a bandit.",
    )
    prior_rate = models.FloatField(
        null=True,
        blank=True,
        validators=between(0, 1e12, above=True),
        help_text="The rate, or value per visitor, that history suggests to a bandit.",
    )
    prior_visitors = models.FloatField(
        null=True,
        blank=True,
        validators=between(0, 1e9, above=True),
        help_text="How many visitors that history is worth.",
    )

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint("experiment", "key", name="one_variant_per_key")]

    def __str__(self) -> str:
        return self.name or self.key
