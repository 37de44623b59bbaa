"""Keeps each value goal's cap in step with its converters."""

import numpy as np
from django.db import transaction
from django.db.models import Q, Sum

from experiments.analysis.counting.folding import catch_up
from experiments.models import (
    Backlog,
    Count,
    Experiment,
    ExperimentGoal,
    Goal,
    Ledger,
    Outcome,
    Report,
)
from experiments.stats import choose_cap

# Choosing a cap reads every converter, so it is done each time that they grow by this factor.
GROWTH = 1.2


def update_caps(experiment: Experiment) -> None:
    """Choose any cap that is due, and count again the visitors whom it affects."""
    for use in experiment.goals.exclude(goal__kind=Goal.Kind.CONVERSION).select_related("goal"):
        counts = Count.objects.filter(experiment=experiment, segment="", goal=use.goal.key)
        converters = counts.aggregate(all=Sum("converters", default=0))["all"]
        if not converters or (use.cap is not None and converters < use.cap_converters * GROWTH):
            continue
        outcomes = Outcome.objects.filter(experiment=experiment, goal=use.goal.key)
        amounts = outcomes.filter(Q(amount__gt=0) | Q(amount__lt=0)).values_list(
            "amount", flat=True
        )
        cap = choose_cap(np.fromiter(amounts.iterator(10_000), float), current=use.cap)
        if cap != use.cap:
            _set_cap(use, cap)
            catch_up(experiment.project_id)
        if cap is not None:
            ExperimentGoal.objects.filter(pk=use.pk).update(cap_converters=converters)


@transaction.atomic
def _set_cap(use: ExperimentGoal, cap: float | None) -> None:
    project_id = use.goal.project_id
    Ledger.claim(project_id)  # A fold that read the old cap is now thrown away.
    stored = ExperimentGoal.objects.filter(pk=use.pk)
    lowest = min(c for c in (cap, use.cap, *stored.values_list("cap", flat=True)) if c is not None)
    stored.update(cap=cap)
    affected = Outcome.objects.filter(
        ~Q(amount__range=(-lowest, lowest)) | ~Q(before=0),
        experiment=use.experiment_id,
        goal=use.goal.key,
    )
    Backlog.revisit(project_id, list(affected.values_list("exposure__visitor", flat=True)))
    Report.objects.filter(experiment=use.experiment_id).outdate()
