"""Any order of exposures, links, events, refunds and folds, against a plain model."""

from collections import Counter
from itertools import count

import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from experiments import lifecycle
from experiments.analysis import counting
from experiments.models import Count
from experiments.models.count import UNIT
from experiments.models.fields import DAY
from tests.support.traffic import ago, expose, identify, track

START = ago(40)
ids, days, orders = st.sampled_from("pqrst"), st.integers(0, 12), st.sampled_from("123")
steps = st.lists(
    st.tuples(st.just("expose"), ids, st.integers(0, 1), days)
    | st.tuples(st.just("link"), ids, ids)
    | st.tuples(st.just("buy"), ids, orders, st.integers(0, 90), days)
    | st.tuples(st.just("refund"), ids, orders, st.none() | st.integers(0, 60))
    | st.tuples(st.just("fold")),
    min_size=6,
    max_size=25,
)


def root(parents, id_):
    return root(parents, parents[id_]) if id_ in parents else id_


def modelled(history):
    exposures, parents, purchases, refunded = {}, {}, {}, Counter()
    for kind, *step in history:
        match kind, step:
            case "expose", [id_, variant, day]:
                exposures.setdefault(id_, (day, id_, variant))
            case "link", [id_, user] if id_ not in parents and root(parents, user) != id_:
                parents[id_] = user
            case "buy", [id_, order, value, day]:
                purchases.setdefault(order, (id_, value, day))
            case "refund", [_, order, amount]:
                refunded[order] += 1_000 if amount is None else amount

    totals, firsts = Counter(), {}
    for day, id_, variant in sorted(exposures.values()):
        firsts.setdefault(root(parents, id_), (day, variant))
    for visitor, (seen, variant) in firsts.items():
        values = [
            max(value - refunded[order], 0) * UNIT
            for order, (id_, value, day) in purchases.items()
            if root(parents, id_) == visitor and seen <= day <= seen + 7
        ]
        totals["visitors", variant] += 1
        totals["converters", variant] += bool(values)
        totals["total", variant] += sum(values)
        totals["squares", variant] += sum(values) ** 2
    return totals


def play(experiment, history):
    project, exposed, serial = experiment.project, set(), count()
    for kind, *step in history:
        match kind, step:
            case "expose", [id_, variant, day] if id_ not in exposed:
                exposed.add(id_)
                expose(experiment, [id_], variant, START + day * DAY)
            case "link", [id_, user]:
                identify(project, id_, user)
            case "buy", [id_, order, value, day]:
                track(project, [id_], "order", START + day * DAY, key=order, value=value)
            case "refund", [id_, order, amount]:
                track(project, [id_], "order", key=f"r{next(serial)}", refunds=order, value=amount)
            case "fold", []:
                counting.fold(project.pk)


@pytest.fixture
def experiment(project, make_experiment):
    lifecycle.save_goal(project, by="tests", key="order", kind="value")
    return make_experiment(goal="order")


@settings(max_examples=150)
@given(history=steps)
@example([("expose", "p", 1, 0), ("link", "p", "q"), ("link", "q", "r"), ("buy", "r", "1", 5, 7)])
def test_counts_equal_the_model(experiment, history):
    with transaction.atomic():
        play(experiment, history)
        assert counting.audit(experiment.project_id).clean  # Also with a backlog.
        counting.catch_up(experiment.project_id)
        stored = Counter()
        for row in Count.objects.all():
            for field in ("visitors", "converters", "total", "squares"):
                stored[field, row.variant] += getattr(row, field)
        assert stored == modelled(history)
        assert counting.audit(experiment.project_id).clean
        transaction.set_rollback(True)
