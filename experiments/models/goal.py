from django.core.exceptions import ValidationError
from django.db import models

from experiments.models.changes import validate_trigger
from experiments.models.fields import between, validate_key, validate_text

MAX_PARTS = 10


def validate_parts(value: object) -> None:
    if not isinstance(value, dict) or len(value) > MAX_PARTS:
        raise ValidationError(f"Give up to {MAX_PARTS} goals, each with a weight.")
    for key, weight in value.items():
        validate_key(key)
        if type(weight) not in (int, float) or not 0 < abs(weight) <= 1e6:
            raise ValidationError(f"The weight of “{key}” must be non-zero and within ±1,000,000.")


class Goal(models.Model):
    """A named outcome. Events name it by key, so they may arrive before it is defined."""

    class Kind(models.TextChoices):
        CONVERSION = "conversion"
        VALUE = "value"
        MIX = "mix"

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="goals")
    key = models.CharField(max_length=64, validators=[validate_key])
    name = models.CharField(max_length=200, blank=True, validators=[validate_text])
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.CONVERSION)
    lower_is_better = models.BooleanField(default=False)
    server_only = models.BooleanField(
        default=False, help_text="Only a secret key can report this goal."
    )
    parts = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_parts],
        help_text="For a mix: the key of each goal in it, and its weight.",
    )
    trigger = models.JSONField(null=True, blank=True, validators=[validate_trigger])

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint("project", "key", name="one_goal_per_key")]

    def __str__(self) -> str:
        return self.name or self.key


class ExperimentGoal(models.Model):
    """The part that a goal plays in an experiment. A bandit follows the primary goal."""

    class Role(models.TextChoices):
        PRIMARY = "primary"
        SECONDARY = "secondary"
        GUARDRAIL = "guardrail"

    experiment = models.ForeignKey("experiments.Experiment", models.CASCADE, related_name="goals")
    goal = models.ForeignKey(Goal, models.RESTRICT, related_name="uses")
    role = models.CharField(max_length=10, choices=Role)
    limit = models.FloatField(
        null=True,
        blank=True,
        validators=between(0, 1e12, above=True),
        help_text="A bandit takes traffic from a variant whose rate is on the wrong side of this.",
    )
    cap = models.FloatField(null=True, editable=False)  # On one visitor's total.
    cap_converters = models.BigIntegerField(default=0, editable=False)  # When it was chosen.

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("experiment", "goal", name="one_role_per_goal")]

    def __str__(self) -> str:
        return f"{self.goal} ({self.role})"
