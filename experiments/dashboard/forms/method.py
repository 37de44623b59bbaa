"""How an experiment shares its traffic and reaches an answer."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from experiments.dashboard.forms.base import SettingsForm
from experiments.dashboard.forms.fields import NamesField, PercentField, cards
from experiments.models import Experiment, Goal
from experiments.stats import classical_sample_size
from experiments.stats.controls import FLOOR, WARM_UP

MODES = {
    "fixed": (
        "Fixed split",
        "Each variant keeps its share of visitors, the quickest way to prove which is better.",
    ),
    "thompson": (
        "Thompson bandit",
        "Traffic moves to whichever variant is doing best, so you lose fewer conversions.",
    ),
}
CLASSICAL = "classical"
METHODS = {
    **MODES,
    CLASSICAL: (
        "Classical test",
        "A locked split, judged once at a size set in advance, for a formal decision.",
    ),
}
ASSIGNERS = {
    "browser": ("On your website", "The tag shows the variants. No code is needed."),
    "server": ("On your server", "Your code asks Liftwise which variant to show."),
    "app": ("In a mobile app", "The app asks Liftwise, with the public key."),
    "external": ("In your own sender", "Your email or other tool assigns, and reports it."),
}
BANDIT_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("floor", "warm_up", "ramp_cap", "half_life_days")),
    "auto_graduate": False,
    "context_by": [],
}
PLAN_FIELDS = ("baseline", "deviation", "lift")


def assigner_field() -> forms.ChoiceField:
    return cards("Where it runs", ASSIGNERS, initial=Experiment.Assigner.BROWSER)


class MethodForm(SettingsForm):
    name = forms.CharField(max_length=200)
    key = forms.CharField(help_text="What code calls this experiment.")
    assigned_by = assigner_field()
    method = cards("Method", METHODS)

    floor = PercentField(
        label="Floor: least traffic for a variant",
        required=False,
        max_value=50,
        help_text=f"So that a slow starter can recover. Empty means {FLOOR:.1%}, less with many.",
    )
    warm_up = forms.IntegerField(
        label="Warm-up visitors per variant",
        required=False,
        min_value=0,
        help_text=f"The starting split stays until then. Empty means {WARM_UP}.",
    )
    ramp_cap = PercentField(
        label="Ramp cap: largest move in one update",
        required=False,
        help_text="Calmer changes cost some conversions. Empty means no cap.",
    )
    half_life_days = forms.FloatField(
        label="Half-life of old data, in days",
        required=False,
        help_text="For a bandit that never ends. Empty means it never forgets.",
    )
    context_by = NamesField(
        label="The best variant may depend on",
        required=False,
        help_text="Any of device, source and hour, or your own attributes, with commas between. "
        "Each kind of visitor then gets its own weights.",
    )
    auto_graduate = forms.BooleanField(
        label="Graduate automatically",
        required=False,
        help_text="Finish and roll out the best variant once there is little left to gain. "
        "Otherwise the report suggests it.",
    )

    baseline = PercentField(
        label="Conversion rate today", required=False, min_value=0.001, max_value=99
    )
    deviation = forms.FloatField(
        label="Its standard deviation",
        required=False,
        min_value=1e-6,
        max_value=1e12,
        help_text="Across all visitors, those who spend nothing too.",
    )
    lift = PercentField(
        label="Smallest lift to detect",
        required=False,
        min_value=0.1,
        max_value=1_000,
        help_text="Relative: 10% turns 5 into 5.5.",
    )
    planned_visitors = forms.IntegerField(
        label="Planned visitors, in all",
        required=False,
        help_text="Worked out from the figures above, or leave those empty and type your own.",
    )

    def __init__(self, data: QueryDict | None, experiment: Experiment) -> None:
        super().__init__(data, experiment)
        self.initial["method"] = CLASSICAL if experiment.is_classical else experiment.mode
        if experiment.goal.kind == Goal.Kind.CONVERSION:
            del self.fields["deviation"]
        else:
            self.fields["baseline"] = forms.FloatField(
                label="Value per visitor today", required=False, min_value=1e-6, max_value=1e12
            )
        if not experiment.is_draft:
            self.lock(["method"])
            for name in PLAN_FIELDS:
                self.fields.pop(name, None)
            self.fields["planned_visitors"].help_text = ""
        if hasattr(experiment, "campaign"):
            self.lock(["key", "method"])
            del self.fields["assigned_by"]
        if experiment.mode == Experiment.Mode.RANKING:
            self.fields = {name: self.fields[name] for name in ("name", "key")}

    def clean(self) -> None:
        if self.cleaned_data.get("method") != CLASSICAL or self.errors:
            return
        if size := self._sample_size():
            self.cleaned_data["planned_visitors"] = size
        elif not self.cleaned_data["planned_visitors"]:
            self.add_error("planned_visitors", "Fill in the figures above, or type a number.")

    def changes(self) -> dict[str, Any]:
        changes, method = super().changes(), self.cleaned_data.get("method")
        if not method or self.fields["method"].disabled:
            return changes
        if method == CLASSICAL:
            planned = self.cleaned_data["planned_visitors"]
            changes |= {"mode": Experiment.Mode.FIXED, "planned_visitors": planned}
        else:
            changes |= {"mode": method, "planned_visitors": None}
        return changes if method == Experiment.Mode.THOMPSON else changes | BANDIT_DEFAULTS

    def _sample_size(self) -> int | None:
        given = {name: self.cleaned_data[name] for name in PLAN_FIELDS if name in self.fields}
        if not any(given.values()):
            return None
        if missing := [name for name, value in given.items() if value is None]:
            raise ValidationError(dict.fromkeys(missing, "The sample size needs this too."))
        sign = -1 if self.experiment.goal.lower_is_better else 1
        weights = [v.weight for v in self.experiment.variants.all() if v.weight]
        try:
            even = classical_sample_size(
                given["baseline"],
                sign * given["lift"],
                deviation=given.get("deviation"),
                variants=len(weights),
            )
        except ValueError as error:
            raise ValidationError({"lift": f"This cannot be planned: {error}."}) from error
        return round(even * unevenness(weights))


def unevenness(weights: list[float]) -> float:
    """How many times the visitors of an even split the least precise comparison needs."""
    control, *others = (sum(weights) / weight for weight in weights)
    return (control + max(others)) / (2 * len(weights))
