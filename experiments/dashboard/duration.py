"""How long a draft will take to reach its verdict."""

import math
from dataclasses import dataclass

import numpy as np
from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from experiments.dashboard.forms.fields import PercentField
from experiments.dashboard.forms.method import unevenness
from experiments.models import Event, Experiment, Goal
from experiments.stats import Plan, plan
from experiments.stats.caps import choose_cap

MIN_DAILY = 1e-6
MIN_VALUES, MAX_VALUES = 30, 1_000
USUAL_SPREAD = 1.0  # Of values that are not known yet: a standard deviation equal to the mean.


@dataclass(frozen=True)
class Duration:
    visitors: int
    days: int
    part: float
    """The share of the page's visitors who take part."""
    plan: Plan | None = None
    values_seen: int | None = None
    """For a goal with values, how many of them the spread was measured on."""


class DurationForm(forms.Form):
    daily = forms.IntegerField(label="Visitors a day", min_value=1, max_value=10**9)
    rate = PercentField(label="Conversion rate today", min_value=0.001, max_value=99)
    lift = PercentField(label="Lift you hope for", min_value=0.1, max_value=1_000, initial=0.1)

    def __init__(self, data: QueryDict | None, experiment: Experiment) -> None:
        super().__init__(data)
        self.experiment = experiment
        self.duration: Duration | None = None
        if experiment.is_classical:
            del self.fields["rate"], self.fields["lift"]
        elif experiment.goal.kind != Goal.Kind.CONVERSION:
            self.fields["rate"].label = "Visitors with a value"
            self.fields["rate"].help_text = "Such as those who buy."

    def clean(self) -> None:
        if not self.errors:
            self.duration = _duration(self.experiment, **self.cleaned_data)


def _duration(experiment: Experiment, daily: float, rate: float = 0, lift: float = 0) -> Duration:
    part = experiment.traffic * (experiment.group_share if experiment.group else 1)
    daily *= part
    weights = [variant.weight for variant in experiment.variants.all() if variant.weight]
    if daily < MIN_DAILY or len(weights) < 2:
        raise ValidationError("It would never end: two variants need a share of the visitors.")
    if planned := experiment.planned_visitors:
        return Duration(planned, math.ceil(planned / daily), part)
    goal, seen = experiment.goal, None
    if goal.kind != Goal.Kind.CONVERSION:
        spread, seen = _spread(goal)
        # A value per visitor is as noisy, for its mean, as a conversion at this lower rate.
        rate /= 1 + spread**2
    lift = -lift if goal.lower_is_better else lift
    slower = unevenness(weights)
    try:
        even = plan(rate, lift, daily_visitors=daily / slower, variants=len(weights))
    except ValueError as error:
        raise ValidationError({"lift": f"This cannot be planned: {error}."}) from error
    return Duration(round(even.visitors * slower), even.days, part, even, seen)


def _spread(goal: Goal) -> tuple[float, int]:
    """The standard deviation over the mean of the goal's latest values, and their number."""
    events = Event.objects.filter(project=goal.project_id, goal=goal.key).order_by("-id")
    latest = events.values_list("value", "refunds")[:MAX_VALUES]
    values = [value for value, refunds in latest if value and value > 0 and not refunds]
    if len(values) < MIN_VALUES:
        return USUAL_SPREAD, 0
    capped = np.clip(values, 0, choose_cap(values))
    return float(capped.std() / capped.mean()), len(values)
