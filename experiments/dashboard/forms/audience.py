"""Who takes part in an experiment, and when."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from experiments.dashboard.forms.base import Rows, SettingsForm, rows
from experiments.dashboard.forms.fields import (
    PageField,
    PercentField,
    ScheduleField,
    TextField,
    shown_when,
)
from experiments.models import Experiment
from experiments.models.rules import (
    BUILT_IN_ATTRIBUTES,
    MAX_RULES,
    OPERATORS,
    as_text,
    validate_rules,
)

CUSTOM = "*"
WITH_VALUES = [operator for operator in OPERATORS if not operator.endswith("_set")]


class AudienceForm(SettingsForm):
    url = PageField(
        label="Page for the editor and previews",
        help_text="Visitors are chosen by the rules above, not by this address.",
    )
    starts_at = ScheduleField(label="Start", required=False, help_text="Empty: you start it.")
    ends_at = ScheduleField(
        label="End", required=False, help_text="Everyone sees the control from then on."
    )
    group = forms.CharField(
        label="Group",
        required=False,
        widget=forms.TextInput({"list": "groups", "placeholder": "checkout"}),
        help_text="Give the same word to experiments that must not share visitors.",
    )
    group_share = PercentField(
        label="Share of the group",
        help_text="Unfinished experiments in one group can have 100% between them.",
    )

    def __init__(self, data: QueryDict | None, experiment: Experiment) -> None:
        super().__init__(data, experiment)
        for name in ("starts_at", "ends_at"):
            self.fields[name].label = f"{self.fields[name].label} ({experiment.project.time_zone})"
        if experiment.assigned_by != Experiment.Assigner.BROWSER:
            del self.fields["url"]

    def clean(self) -> None:
        for name in {"starts_at", "ends_at"} & set(self.changed_data):
            try:
                if moment := self.cleaned_data.get(name):
                    ScheduleField.check_is_ahead(moment)
            except ValidationError as error:
                self.add_error(name, error)


class RuleForm(forms.Form):
    attribute = forms.ChoiceField(
        label="When", choices={**BUILT_IN_ATTRIBUTES, CUSTOM: "Your own attribute…"}, initial="url"
    )
    custom = shown_when(
        forms.CharField(label="Attribute", max_length=64, required=False), "attribute", CUSTOM
    )
    operator = forms.ChoiceField(label="Condition", choices=OPERATORS, initial="is")
    values = shown_when(
        TextField(label="Any of these, one on each line", rows=1), "operator", *WITH_VALUES
    )

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        attribute = given["custom"] if given["attribute"] == CUSTOM else given["attribute"]
        if not attribute:
            raise ValidationError({"custom": "Name the attribute, as liftwise.set names it."})
        lines = given["values"].split("\n") if given["operator"] in WITH_VALUES else []
        values = [line.strip() for line in lines if line.strip()]
        given["rule"] = {"attribute": attribute, "operator": given["operator"], "values": values}
        try:
            validate_rules([given["rule"]])
        except ValidationError as error:
            self.add_error("values", error.messages[0].removeprefix("Rule 1: "))


def rule_rows(data: QueryDict | None, experiment: Experiment) -> Rows:
    return rows(RuleForm, "rules", data, [_as_typed(r) for r in experiment.targeting], MAX_RULES)


def rules_of(typed: Rows) -> list[dict[str, Any]]:
    return [form.cleaned_data["rule"] for form in typed.kept()]


def _as_typed(rule: dict[str, Any]) -> dict[str, Any]:
    lines = (v if isinstance(v, str) else as_text(v) for v in rule.get("values", ()))
    custom = {"attribute": CUSTOM, "custom": rule["attribute"]}
    named = {} if rule["attribute"] in BUILT_IN_ATTRIBUTES else custom
    return {**rule, **named, "values": "\n".join(lines)}


class TesterForm(forms.Form):
    tested = PageField(label="Address to test")
