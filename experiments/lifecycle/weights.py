"""Publishing allocations."""

from collections.abc import Mapping, Sequence

from experiments.lifecycle.transaction import changing
from experiments.models import Allocation, Experiment, Notice, Variant


def normalised(weights: Sequence[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


def publish(
    experiment: Experiment, weights: Mapping[str, Sequence[float]], reason: str, *, after: int
) -> bool:
    """Put a bandit's next weights in force, for each context given ("" is the default one).

    `after` is the id of the newest allocation that they were worked out from. If there is a
    newer one, or the experiment no longer runs, nothing is published.
    """
    with changing(experiment):
        overtaken = experiment.allocations.filter(id__gt=after).exists()
        if overtaken or experiment.status != Experiment.Status.RUNNING:
            return False
        allocate(experiment, weights, reason)
        return True


def allocate(experiment: Experiment, weights: Mapping[str, Sequence[float]], reason: str) -> None:
    first = not experiment.allocations.exists()
    added = Allocation.objects.bulk_create(
        Allocation(
            experiment=experiment,
            context=context,
            weights=normalised([float(weight) for weight in shares]),
            reason=reason,
        )
        for context, shares in weights.items()
    )
    if not first:
        keys = list(experiment.variants.values_list("key", flat=True))
        listed = [
            {
                "id": new.id,
                "context": new.context,
                "weights": dict(zip(keys, new.weights, strict=True)),
            }
            for new in added
        ]
        experiment.notices.create(
            kind=Notice.Kind.WEIGHTS_CHANGED, message=reason, data={"allocations": listed}
        )


def reallocate(
    experiment: Experiment, before: Sequence[float], variants: Sequence[Variant]
) -> None:
    """Follow an edit of the variants' weights in mid-run."""
    after = [variant.weight for variant in variants]
    if len(before) == len(after) and normalised(before) == normalised(after):
        return
    resplit = any(old and new and old != new for old, new in zip(before, after, strict=False))
    keep_learning = experiment.is_bandit and not resplit
    weights = {
        current.context: _adapted(current.weights, after) if keep_learning else after
        for current in experiment.allocations.current()
    }
    what = "added or retired a variant" if keep_learning else "edited the split"
    allocate(experiment, weights, f"Someone {what}.")


def _adapted(current: Sequence[float], wanted: Sequence[float]) -> list[float]:
    """A bandit's weights with newcomers at an even share and retired variants at none."""
    padded = [*current, *[0.0] * (len(wanted) - len(current))]
    kept = [old if weight else 0.0 for old, weight in zip(padded, wanted, strict=True)]
    even = sum(kept) / sum(map(bool, kept)) if any(kept) else 1.0
    return [(old or even) if weight else 0.0 for old, weight in zip(kept, wanted, strict=True)]
