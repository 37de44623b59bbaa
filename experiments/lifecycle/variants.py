"""Editing an experiment's variants."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from experiments.lifecycle.rules import assign, check_fields, check_variants
from experiments.lifecycle.weights import reallocate
from experiments.models import Experiment, Signal, Variant

# What a variant shows. Changing it in mid-run would mix two things in one count.
SHOWN = ("payload", "changes", "redirect")
FIELDS = ("key", "name", "weight", *SHOWN, "floor", "prior_rate", "prior_visitors")


def set_variants(experiment: Experiment, given: Sequence[Mapping[str, Any]]) -> None:
    """Apply `given` by key. A draft keeps only those listed; a started experiment keeps all."""
    stored = {variant.key: variant for variant in experiment.variants.all()}
    before = [variant.weight for variant in stored.values()]
    live = [weight for weight in before if weight]
    usual_weight = sum(live) / len(live) if live and not experiment.is_draft else 1.0

    listed: dict[str, Variant] = {}
    for index, fields in enumerate(given):
        where = f"variants[{index}]."
        key = fields.get("key", "")
        if key in listed:
            raise ValidationError({f"{where}key": f"Two variants have the key “{key}”."})
        listed[key] = stored.get(key) or Variant(experiment=experiment, weight=usual_weight)
        changed = assign(listed[key], fields, FIELDS)
        check_fields(listed[key], where)
        _check_edit(experiment, listed[key], changed, where)
        if set(changed) & {"key", *SHOWN}:
            Signal.forget(experiment, key)

    variants = list((listed if experiment.is_draft else stored | listed).values())
    check_variants(experiment, variants)
    experiment.variants.exclude(key__in=[variant.key for variant in variants]).delete()
    for position, variant in enumerate(variants):
        variant.position = position
        variant.save()
    if not experiment.is_draft and experiment.status != Experiment.Status.FINISHED:
        reallocate(experiment, before, variants)


def _check_edit(experiment: Experiment, variant: Variant, changed: list[str], where: str) -> None:
    if experiment.is_draft:
        return
    for field in changed:
        if field in SHOWN and variant.pk:
            cause = "What a variant shows cannot change after the start. Duplicate the experiment."
        elif field != "name" and experiment.status == Experiment.Status.FINISHED:
            cause = "A finished experiment's variants cannot change. Duplicate the experiment."
        elif field != "name" and (experiment.is_classical or experiment.is_holdout):
            cause = "The split of a classical test or a holdout is locked once it starts."
        else:
            continue
        raise ValidationError({where + field: cause})
