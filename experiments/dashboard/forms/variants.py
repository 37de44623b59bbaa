"""A variant, and the split among them."""

import json
from typing import Any

from django import forms
from django.http import QueryDict

from experiments.dashboard.forms.base import LockableForm, SettingsForm, key_from
from experiments.dashboard.forms.creation import blank_variant
from experiments.dashboard.forms.fields import PageField, PayloadField, PercentField
from experiments.lifecycle.variants import FIELDS, SHOWN
from experiments.lifecycle.weights import normalised
from experiments.models import Experiment, Goal, Variant


def variant_rows(experiment: Experiment) -> list[dict[str, Any]]:
    """The variants as `lifecycle.update` takes them, with nothing to change."""
    return [{"key": variant.key} for variant in experiment.variants.all()]


def usual_weight(experiment: Experiment) -> float:
    live = [variant.weight for variant in experiment.variants.all() if variant.weight]
    return sum(live) / len(live)


def split_is_open(experiment: Experiment) -> bool:
    locked = experiment.is_classical or experiment.is_holdout
    return experiment.is_draft or not (locked or experiment.status == Experiment.Status.FINISHED)


class SplitForm(SettingsForm):
    traffic = PercentField(
        label="Visitors who take part",
        help_text="The rest see the control and are not counted.",
    )

    def __init__(self, data: QueryDict | None, experiment: Experiment) -> None:
        super().__init__(data, experiment)
        self.variants = list(experiment.variants.all())
        self.shares = normalised([variant.weight for variant in self.variants])
        self.sets_weights = split_is_open(experiment) and (
            experiment.is_draft or not experiment.is_bandit
        )
        for variant, share in zip(self.variants, self.shares, strict=True):
            if self.sets_weights:
                field = self.fields[f"weight-{variant.key}"] = PercentField(initial=round(share, 4))
                field.widget.attrs["aria-label"] = f"Share of {variant}, in percent"

    def weight_of(self, variant: Variant) -> forms.BoundField | None:
        return self[f"weight-{variant.key}"] if self.sets_weights else None

    def changes(self) -> dict[str, Any]:
        if set(self.changed_data) <= {"traffic"}:
            return super().changes()
        weights = [
            {"key": variant.key, "weight": self.cleaned_data[f"weight-{variant.key}"]}
            for variant in self.variants
        ]
        return super().changes() | {"variants": weights}


class VariantForm(LockableForm):
    """Edits `variant`, or adds one if that is None."""

    name = forms.CharField(max_length=200, required=False)
    key = forms.CharField(required=False, help_text="What code calls this variant.")
    redirect = PageField(
        label="Send visitors to another page",
        help_text="For a redirect test. Their query and anchor go with them.",
    )
    payload = PayloadField(
        code=True, help_text='JSON that your code receives with the variant: {"price": 29}.'
    )
    floor = PercentField(
        label="Floor: least traffic for this variant",
        required=False,
        help_text="Empty means the same as the others.",
    )
    prior_rate = PercentField(
        label="Conversion rate in the past",
        required=False,
        max_value=99.99,
        help_text="The bandit starts from this prior.",
    )
    prior_visitors = forms.FloatField(
        label="Visitors that this history is worth",
        required=False,
        help_text="More makes the bandit slower to change its mind.",
    )

    def __init__(
        self, data: QueryDict | None, experiment: Experiment, variant: Variant | None
    ) -> None:
        super().__init__(data)
        self.experiment, self.variant = experiment, variant
        self.shows_locked = bool(variant) and not experiment.is_draft
        if experiment.goal.kind != Goal.Kind.CONVERSION:
            label = "Value per visitor in the past"
            self.fields["prior_rate"] = forms.FloatField(label=label, required=False)
        if not experiment.is_bandit:
            del self.fields["floor"], self.fields["prior_rate"], self.fields["prior_visitors"]
        if experiment.assigned_by != Experiment.Assigner.BROWSER:
            del self.fields["redirect"]
        if variant is None:
            self.initial["name"] = blank_variant(experiment.variants.count())["name"]
            return
        self.initial = {name: getattr(variant, name) for name in self.fields}
        if variant.payload is not None:
            self.initial["payload"] = json.dumps(variant.payload, indent=2, ensure_ascii=False)
        for name, field in self.fields.items():
            frozen = name != "name" and not split_is_open(experiment)
            field.disabled = frozen or (self.shows_locked and name in ("key", *SHOWN))

    def clean(self) -> None:
        pair = ("prior_rate", "prior_visitors")
        empty = [name for name in pair if self.cleaned_data.get(name) is None]
        if len(empty) == 1 and empty[0] not in self.errors:
            self.add_error(empty[0], "A prior needs both the past result and its visitors.")

    def variants(self, changes: list[dict[str, Any]] | None) -> list[dict[str, Any]]:
        """All of the experiment's variants, with this one as it was typed."""
        listed, variant = variant_rows(self.experiment), self.variant
        typed = {name: self.cleaned_data[name] for name in self.changed_data}
        if changes is not None:
            typed["changes"] = changes
        if variant is None:
            name = self.cleaned_data["name"]
            stem = name.removeprefix("Variant ")
            key = typed.get("key") or key_from(stem, "variant", (row["key"] for row in listed))
            weight = usual_weight(self.experiment)
            return [*listed, typed | {"key": key, "name": name, "weight": weight}]
        # A new key makes a new variant, so it has to bring all the rest along.
        stored = {name: getattr(variant, name) for name in FIELDS}
        edited = stored | typed | {"key": typed.get("key") or variant.key}
        return [edited if row["key"] == variant.key else row for row in listed]
