"""The goals that an experiment is judged by."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from experiments.dashboard.forms.base import Rows, SettingsForm, rows
from experiments.dashboard.forms.fields import NamesField, PercentField, shown_when
from experiments.lifecycle.goals import MAX_GOALS_PER_EXPERIMENT
from experiments.models import Experiment, ExperimentGoal, Goal

Role = ExperimentGoal.Role
Goals = Mapping[str, Goal]


def goal_field(goals: Goals, label: str = "Goal", **options: Any) -> forms.ChoiceField:
    choices = {"": "Choose a goal"} | {
        key: f"{goal} (lower is better)" if goal.lower_is_better else str(goal)
        for key, goal in goals.items()
    }
    return forms.ChoiceField(label=label, choices=choices, **options)


class MeasuresForm(SettingsForm):
    window_days = forms.IntegerField(
        label="Conversion window in days",
        min_value=1,
        max_value=365,
        help_text="How long after a visitor enters the experiment a conversion still counts.",
    )
    min_effect = PercentField(
        label="Smallest lift that matters",
        max_value=99,
        help_text="The report says so once any difference is shown to be smaller.",
    )
    attributes = NamesField(
        label="Your own attributes to segment by",
        required=False,
        help_text="Up to five, such as “plan, country”. Device, source, and new or returning "
        "are always there.",
    )

    def __init__(self, data: QueryDict | None, experiment: Experiment, goals: Goals) -> None:
        super().__init__(data, experiment)
        self.fields["goal"] = goal_field(
            goals, "Primary goal", initial=experiment.goal.key, disabled=not experiment.is_draft
        )
        if experiment.mode == Experiment.Mode.RANKING:
            del self.fields["min_effect"], self.fields["attributes"]

    def changes(self) -> dict[str, Any]:
        goal = {"goal": self.cleaned_data["goal"]} if "goal" in self.changed_data else {}
        return super().changes() | goal


class OtherGoalForm(forms.Form):
    role = forms.ChoiceField(
        choices={Role.SECONDARY: "Secondary goal", Role.GUARDRAIL: "Guardrail"},
        initial=Role.SECONDARY,
    )
    limit = PercentField(label="Limit", required=False, max_value=99.99)
    value_limit = forms.FloatField(label="Limit per visitor", required=False, min_value=0)

    def __init__(self, *, goals: Goals, bandit: bool, **options: Any) -> None:
        super().__init__(**options)
        self.fields = {"goal": goal_field(goals), **self.fields}
        self.rates = [key for key, goal in goals.items() if goal.kind == Goal.Kind.CONVERSION]
        shown_when(self.fields["limit"], "goal", *self.rates)
        shown_when(self.fields["value_limit"], "goal", *goals.keys() - self.rates)
        if not bandit:
            del self.fields["limit"], self.fields["value_limit"]

    def clean(self) -> None:
        if self.cleaned_data.get("goal") not in self.rates:
            self.cleaned_data["limit"] = self.cleaned_data.get("value_limit")


def other_goal_rows(data: QueryDict | None, experiment: Experiment, goals: Goals) -> Rows:
    initial = [
        {"goal": use.goal.key, "role": use.role, _limit_field(use.goal): use.limit}
        for use in experiment.goals.all()
        if use.role != Role.PRIMARY
    ]
    limit = MAX_GOALS_PER_EXPERIMENT - 1
    return rows(
        OtherGoalForm, "goals", data, initial, limit, goals=goals, bandit=experiment.is_bandit
    )


def _limit_field(goal: Goal) -> str:
    return "limit" if goal.kind == Goal.Kind.CONVERSION else "value_limit"
