"""Defining a goal."""

from typing import Any

import msgspec
from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from accounts.models import Project
from experiments.dashboard.forms.base import Rows, key_from, rows
from experiments.dashboard.forms.fields import cards, shown_when
from experiments.dashboard.forms.measures import Goals, goal_field
from experiments.models import Goal
from experiments.models.changes import Purchase, validate_selector
from experiments.models.goal import MAX_PARTS
from experiments.models.rules import validate_url_pattern

CODE, MIX = "code", "mix"
SOURCES = {
    "click": ("A click", "On a button, a link or any element."),
    "page": ("A page visit", "Such as your thank-you page."),
    "form": ("A form submission", "Such as a sign-up or an enquiry."),
    "purchase": ("A purchase", "With its value and order id, from the dataLayer."),
    "data_layer": ("A dataLayer event", "One that Tag Manager already sees."),
    CODE: ("Your own code", "liftwise.track on a page, or the API."),
    MIX: ("A mix of goals", "A score, such as clicks minus unsubscribes."),
}
# The parts of each trigger, and the field that gives each.
TRIGGERS = {
    "click": {"selector": "selector"},
    "form": {"selector": "selector"},
    "page": {"url": "url"},
    "data_layer": {"event": "event"},
    "purchase": {"event": "purchase_event", "value": "value_path", "order_id": "order_id_path"},
}
VALIDATORS = {"selector": validate_selector, "url": validate_url_pattern}
KINDS = {
    "conversion": "Conversions: each visitor counts once",
    "value": "Value: amounts add up, as in revenue per visitor",
}
_GA4 = msgspec.structs.asdict(Purchase())


def _part(label: str, *sources: str, **options: Any) -> forms.Field:
    field = forms.CharField(label=label, required=False, **options)
    field.widget.attrs["class"] = "mono"
    return shown_when(field, "source", *sources)


class GoalForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"placeholder": "Signed up"}))
    source = cards("What counts", SOURCES, initial="click")
    selector = _part("Element", "click", "form", help_text="A CSS selector, such as #buy.")
    url = _part("Page", "page", help_text="Such as /thank-you or /orders/*, where * is any text.")
    event = _part("Event name", "data_layer", max_length=200)
    purchase_event = _part("Event name", "purchase", initial=_GA4["event"], max_length=200)
    value_path = _part("Where its value is", "purchase", initial=_GA4["value"], max_length=200)
    order_id_path = _part(
        "Where its order id is", "purchase", initial=_GA4["order_id"], max_length=200
    )
    kind = shown_when(
        forms.ChoiceField(label="Measure", choices=KINDS, initial="conversion"),
        "source",
        "purchase",
        CODE,
    )
    server_only = shown_when(
        forms.BooleanField(
            label="Only my server may report it",
            required=False,
            help_text="Nobody can then fake it from a browser.",
        ),
        "source",
        CODE,
    )
    lower_is_better = forms.BooleanField(
        required=False, help_text="For things to avoid, such as refunds or unsubscribes."
    )
    key = forms.CharField(
        required=False, help_text="What code calls it. Left empty, it is made from the name."
    )

    def __init__(self, data: QueryDict | None, project: Project, goal: Goal) -> None:
        super().__init__(data, initial=_as_typed(goal) if goal.key else None)
        self.project = project
        if goal.pk:
            self.fields["key"].disabled = True
            self.fields["key"].help_text = "What code calls it."

    def clean(self) -> None:
        for name in TRIGGERS.get(self.cleaned_data.get("source", ""), {}).values():
            try:
                if self.cleaned_data.get(name) == "":
                    raise ValidationError("This is needed to count the goal.")
                if name in VALIDATORS and name in self.cleaned_data:
                    VALIDATORS[name](self.cleaned_data[name])
            except ValidationError as error:
                self.add_error(name, error)

    def definition(self, parts: Rows) -> dict[str, Any]:
        """The arguments of `lifecycle.save_goal`."""
        given, source = self.cleaned_data, self.cleaned_data["source"]
        trigger = {part: given[name] for part, name in TRIGGERS.get(source, {}).items()}
        taken = self.project.goals.values_list("key", flat=True)
        kind = given["kind"] if source in ("purchase", CODE) else Goal.Kind.CONVERSION
        return {
            "key": given["key"] or key_from(given["name"], "goal", taken),
            "name": given["name"],
            "kind": MIX if source == MIX else kind,
            "lower_is_better": given["lower_is_better"],
            "server_only": given["server_only"] and source == CODE,
            "trigger": {"type": source, **trigger} if trigger else None,
            "parts": _weights(parts) if source == MIX else {},
        }


class PartForm(forms.Form):
    weight = forms.FloatField(label="Points", initial=1, min_value=-1e6, max_value=1e6)

    def __init__(self, *, goals: Goals, **options: Any) -> None:
        super().__init__(**options)
        self.fields = {"goal": goal_field(goals), **self.fields}


def part_rows(data: QueryDict | None, project: Project, goal: Goal) -> Rows:
    plain = {other.key: other for other in project.goals.exclude(kind=MIX).exclude(key=goal.key)}
    initial = [{"goal": key, "weight": weight} for key, weight in goal.parts.items()]
    return rows(PartForm, "parts", data, initial, MAX_PARTS, goals=plain)


def source_of(goal: Goal) -> str:
    if goal.kind == Goal.Kind.MIX:
        return MIX
    return str(goal.trigger["type"]) if goal.trigger else CODE


def _weights(parts: Rows) -> dict[str, float]:
    if not parts.is_valid():
        raise ValidationError("Correct the goals of the mix.")
    weights = {form.cleaned_data["goal"]: form.cleaned_data["weight"] for form in parts.kept()}
    if len(weights) < len(parts.kept()):
        raise ValidationError("List each goal of the mix once.")
    return weights


def _as_typed(goal: Goal) -> dict[str, Any]:
    source, trigger = source_of(goal), goal.trigger or {}
    parts = TRIGGERS.get(source, {}).items()
    return {
        **{name: getattr(goal, name) for name in ("key", "kind", "lower_is_better", "server_only")},
        **{name: trigger[part] for part, name in parts if part in trigger},
        "name": str(goal),
        "source": source,
    }
