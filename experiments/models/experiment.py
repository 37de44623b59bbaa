import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from experiments.models.changes import validate_page_url
from experiments.models.fields import between, validate_key, validate_text
from experiments.models.goal import ExperimentGoal, Goal
from experiments.models.rules import validate_rules

MAX_NAMES = 5


def new_salt() -> str:
    return secrets.token_hex(6)


def validate_names(value: object) -> None:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise ValidationError("Give a list of names.")
    if len(value) > MAX_NAMES or len(set(value)) < len(value):
        raise ValidationError(f"Give at most {MAX_NAMES} names, each once.")
    for name in value:
        validate_key(name)


def _prose() -> "models.TextField[str, str]":
    return models.TextField(blank=True, max_length=20_000, validators=[validate_text])


def _optional(
    validators: list[Any], help_text: str
) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(null=True, blank=True, validators=validators, help_text=help_text)


class Experiment(models.Model):
    """Change one only through `experiments.lifecycle`."""

    class Mode(models.TextChoices):
        FIXED = "fixed", "Fixed split"
        THOMPSON = "thompson", "Thompson bandit"
        RANKING = "ranking", "Ranking"

    class Status(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"

    class Assigner(models.TextChoices):
        BROWSER = "browser"
        SERVER = "server"
        APP = "app"
        EXTERNAL = "external"

    project = models.ForeignKey("accounts.Project", models.CASCADE, related_name="experiments")
    key = models.CharField(max_length=64, validators=[validate_key])
    name = models.CharField(max_length=200, validators=[validate_text])
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.FIXED)
    assigned_by = models.CharField(max_length=10, choices=Assigner, default=Assigner.SERVER)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, editable=False)
    salt = models.CharField(max_length=12, default=new_salt, editable=False)
    is_holdout = models.BooleanField(default=False, editable=False)

    # Who takes part.
    url = models.CharField(
        "page",
        max_length=2_000,
        blank=True,
        validators=[validate_page_url],
        help_text="The page that the editor and previews open.",
    )
    targeting = models.JSONField(default=list, blank=True, validators=[validate_rules])
    traffic = models.FloatField(
        default=1.0, validators=between(0, 1), help_text="The share of visitors who take part."
    )
    group = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_key],
        help_text="A visitor takes part in at most one unfinished experiment of a group.",
    )
    group_share = models.FloatField(
        default=0.5,
        validators=between(0, 1, above=True),
        help_text="The share of the group's visitors that this experiment reserves.",
    )
    group_start = models.FloatField(default=0.0, editable=False)
    starts_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)

    # How it is measured.
    window_days = models.PositiveSmallIntegerField(
        default=7,
        validators=between(1, 365),
        help_text="How long after the first exposure a conversion counts.",
    )
    attributes = models.JSONField(
        default=list,
        blank=True,
        validators=[validate_names],
        help_text="Attributes to segment by, beside device, source and new or returning.",
    )
    min_effect = models.FloatField(
        default=0.02,
        validators=between(0, 1, above=True),
        help_text="The smallest relative lift that matters.",
    )
    planned_visitors = models.BigIntegerField(
        null=True,
        blank=True,
        validators=between(100, 10**10),
        help_text="Makes this a classical test, judged once, at this many visitors in all.",
    )

    # A bandit's controls. Empty means the default.
    floor = _optional(between(0, 0.5), "The least share of traffic that a variant keeps.")
    ramp_cap = _optional(between(0, 1, above=True), "The most that a weight moves in one update.")
    warm_up = models.PositiveIntegerField(
        null=True, blank=True, help_text="Visitors per variant before the weights move."
    )
    half_life_days = _optional(between(1, 3_650), "Data this old counts half.")
    auto_graduate = models.BooleanField(default=False)
    context_by = models.JSONField(
        default=list,
        blank=True,
        validators=[validate_names],
        help_text="What the best variant may depend on: device, source, hour or attributes.",
    )

    # The record.
    hypothesis = _prose()
    notes = _prose()
    decision = _prose()
    archived = models.BooleanField(default=False)
    rollout = models.ForeignKey(
        "experiments.Variant", models.SET_NULL, null=True, editable=False, related_name="+"
    )
    share_token = models.CharField(max_length=43, blank=True, db_index=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, editable=False)
    finished_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint("project", "key", name="one_experiment_per_key")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def is_bandit(self) -> bool:
        return self.mode == self.Mode.THOMPSON

    @property
    def is_classical(self) -> bool:
        return self.planned_visitors is not None

    @property
    def opens_in_editor(self) -> bool:
        return self.is_draft and self.assigned_by == self.Assigner.BROWSER and bool(self.url)

    @property
    def goal(self) -> Goal:
        """The primary goal."""
        return next(use.goal for use in self.goals.all() if use.role == ExperimentGoal.Role.PRIMARY)
