"""The few questions that make a new draft."""

from string import ascii_lowercase
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction
from django.http import QueryDict

from accounts.models import Project
from experiments import lifecycle
from experiments.dashboard.forms.base import key_from
from experiments.dashboard.forms.fields import PageField, TextField, cards, shown_when
from experiments.dashboard.forms.method import MODES, assigner_field
from experiments.lifecycle.rules import MAX_VARIANTS, MIN_VARIANTS
from experiments.models import Experiment

CAMPAIGN_PARAMETERS = ("utm_", "gclid=", "gbraid=", "wbraid=", "fbclid=", "msclkid=", "_gl=")


class CreationForm(forms.Form):
    name = forms.CharField(
        max_length=200, widget=forms.TextInput({"placeholder": "Pricing page headline"})
    )
    url = shown_when(
        PageField(label="Page", help_text="It runs on this page. You can add others later."),
        "assigned_by",
        "browser",
    )
    goal = forms.ChoiceField(required=False, help_text="What should visitors do more often?")
    goal_name = shown_when(
        forms.CharField(
            label="Name of the new goal",
            max_length=200,
            required=False,
            widget=forms.TextInput({"placeholder": "Signed up"}),
            help_text="You will say how it is counted before you start.",
        ),
        "goal",
        "",
    )
    variants = forms.IntegerField(
        label="Number of variants",
        initial=MIN_VARIANTS,
        min_value=MIN_VARIANTS,
        max_value=MAX_VARIANTS,
        help_text="Including the control, which is what you have today.",
    )
    mode = cards("How to share the traffic", MODES, initial=Experiment.Mode.FIXED)
    assigned_by = assigner_field()
    hypothesis = TextField(help_text="What you expect to happen, and why.", max_length=20_000)
    key = forms.CharField(
        required=False, help_text="What code calls it. Left empty, it is made from the name."
    )

    def __init__(self, data: QueryDict | None, project: Project) -> None:
        super().__init__(data)
        self.project = project
        self.goals = {goal.key: str(goal) for goal in project.goals.all()}
        self["goal"].field.choices = [*self.goals.items(), ("", "A new goal…")]  # type: ignore[attr-defined]
        latest = project.experiments.first()
        self.initial["goal"] = latest.goal.key if latest else next(iter(self.goals), "")

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("goal") == "" and given.get("goal_name") == "":
            self.add_error("goal_name", "Name the goal, such as “Signed up”.")
        if given.get("assigned_by") == Experiment.Assigner.BROWSER and given.get("url") == "":
            self.add_error("url", "Enter the address of the page to test.")

    @transaction.atomic
    def save(self, by: str) -> Experiment:
        given = self.cleaned_data
        url = given["url"] if given["assigned_by"] == Experiment.Assigner.BROWSER else ""
        key = given["key"] or lifecycle.unused_key(self.project, key_from(given["name"], "test"))
        return lifecycle.create(
            self.project,
            by=by,
            key=key,
            goal=given["goal"] or self._goal_named(given["goal_name"], by),
            variants=[blank_variant(position) for position in range(given["variants"])],
            url=url,
            targeting=[page_rule(url)] if url else [],
            **{name: given[name] for name in ("name", "mode", "assigned_by", "hypothesis")},
        )

    def _goal_named(self, name: str, by: str) -> str:
        for key, known in self.goals.items():
            if name.casefold() in (key.casefold(), known.casefold()):
                return key
        key = key_from(name, "goal", self.goals)
        return lifecycle.save_goal(self.project, by=by, key=key, name=name).key


def blank_variant(position: int) -> dict[str, Any]:
    if not position:
        return {"key": "control", "name": "Control"}
    key = ascii_lowercase[position] if position < len(ascii_lowercase) else f"v{position + 1}"
    return {"key": key, "name": f"Variant {key.upper()}"}


def page_rule(url: str) -> dict[str, Any]:
    """A rule for this page, without the campaign tags or anchor of an address copied as it was."""
    parts = urlsplit(url)
    query = "&".join(p for p in parts.query.split("&") if not p.startswith(CAMPAIGN_PARAMETERS))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    pattern = parts._replace(query=query, fragment=route).geturl()
    return {"attribute": "url", "operator": "is", "values": [pattern]}
