"""Which settings make sense, alone and together."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from experiments.models import Experiment, Goal, Variant

MIN_VARIANTS, MAX_VARIANTS = 2, 100


def assign(row: models.Model, fields: Mapping[str, Any], allowed: Collection[str]) -> list[str]:
    """Set `fields` on `row`, and return the names of those that changed."""
    for name in fields.keys() - set(allowed):
        raise ValidationError({name: "There is no such setting, or it cannot be changed."})
    changed = [name for name, value in fields.items() if getattr(row, name) != value]
    for name in changed:
        setattr(row, name, fields[name])
    return changed


def check_fields(row: models.Model, where: str = "") -> None:
    fixed = [f.name for f in row._meta.fields if f.is_relation or not f.editable]
    try:
        row.clean_fields(exclude=fixed)
    except ValidationError as error:
        named = {where + field: causes for field, causes in error.message_dict.items()}
        raise ValidationError(named) from None


def require(condition: object, field: str, cause: str) -> None:
    if not condition:
        raise ValidationError({field: cause})


def check_experiment(experiment: Experiment) -> None:
    check_fields(experiment)
    others = experiment.project.experiments.exclude(pk=experiment.pk)
    require(
        not others.filter(key=experiment.key).exists(),
        "key",
        f"Another experiment has the key “{experiment.key}”.",
    )
    require(
        not experiment.is_classical or experiment.mode == Experiment.Mode.FIXED,
        "planned_visitors",
        "A classical test needs a fixed split.",
    )
    require(
        not experiment.context_by or experiment.is_bandit,
        "context_by",
        "Only a bandit can depend on context.",
    )
    require(
        "context" not in experiment.attributes,
        "attributes",
        "“context” is reserved. Give the attribute another name.",
    )
    require(
        not (experiment.auto_graduate and (experiment.half_life_days or experiment.context_by)),
        "auto_graduate",
        "A bandit that forgets, or depends on context, has no one best variant to graduate.",
    )
    require(
        not (
            experiment.starts_at
            and experiment.ends_at
            and experiment.ends_at <= experiment.starts_at
        ),
        "ends_at",
        "The end must come after the start.",
    )
    require(
        not experiment.archived or experiment.status in ("draft", "finished"),
        "archived",
        "Finish the experiment before archiving it.",
    )


def check_variants(experiment: Experiment, variants: Sequence[Variant]) -> None:
    if experiment.mode == Experiment.Mode.RANKING:
        require(not variants, "variants", "A ranking has items, not variants.")
        _check_ranking(experiment)
        return
    require(
        MIN_VARIANTS <= len(variants) <= MAX_VARIANTS,
        "variants",
        f"An experiment has {MIN_VARIANTS} to {MAX_VARIANTS} variants, not {len(variants)}.",
    )
    live = [variant for variant in variants if variant.weight]
    require(live, "variants", "At least one variant needs a weight above 0.")
    floors = sum((experiment.floor or 0) if v.floor is None else v.floor for v in live)
    require(floors <= 1 + 1e-9, "floor", f"The floors add up to {floors:.0%}, above 100%.")
    for variant in variants:
        require(
            (variant.prior_rate is None) == (variant.prior_visitors is None),
            "variants",
            f"The prior of “{variant.key}” needs both prior_rate and prior_visitors.",
        )
        require(
            (variant.prior_rate or 0) < 1 or experiment.goal.kind != Goal.Kind.CONVERSION,
            "variants",
            f"The prior_rate of “{variant.key}” is a conversion rate, so it must be below 1.",
        )


def _check_ranking(ranking: Experiment) -> None:
    require(
        ranking.assigned_by in (Experiment.Assigner.SERVER, Experiment.Assigner.APP),
        "assigned_by",
        "A ranking is called from a server or an app.",
    )
    require(
        ranking.goal.kind == Goal.Kind.CONVERSION and not ranking.goal.lower_is_better,
        "goal",
        "A ranking follows a conversion of which more is better, such as a click.",
    )
    require(ranking.goals.count() == 1, "goals", "A ranking has one goal.")
    for name in ("attributes", "floor", "ramp_cap", "warm_up", "half_life_days", "auto_graduate"):
        require(not getattr(ranking, name), name, "This setting does not apply to a ranking.")
