"""What the team expected of an experiment, and what it decided."""

from django import forms
from django.http import QueryDict

from experiments.dashboard.forms.base import SettingsForm
from experiments.dashboard.forms.fields import TextField
from experiments.models import Experiment


def _decision() -> TextField:
    return TextField(help_text="What you chose to do, and why.", max_length=20_000)


class NotesForm(SettingsForm):
    hypothesis = TextField(help_text="What you expect to happen, and why.", max_length=20_000)
    notes = TextField(
        rows=6, help_text="Anything that a later reader should know.", max_length=20_000
    )
    decision = _decision()


class FinishForm(SettingsForm):
    rollout = forms.ChoiceField(error_messages={"required": "Choose what everyone should see."})
    override = forms.BooleanField(
        label="Roll it out even if it harms a guardrail",
        required=False,
        help_text="The audit log records that you overrode it.",
    )
    decision = _decision()

    def __init__(self, data: QueryDict | None, experiment: Experiment) -> None:
        super().__init__(data, experiment)
        choices = [(variant.key, variant) for variant in experiment.variants.all()]
        self["rollout"].field.choices = choices  # type: ignore[attr-defined]
        if experiment.is_holdout or not choices:
            del self.fields["rollout"]
