"""The experiments of a simulated install, and the periods that its visitors fall into."""

from itertools import product
from typing import Any, NamedTuple

from accounts.models import Project, User
from accounts.onboarding import create_workspace
from experiments import lifecycle
from experiments.lifecycle import SYSTEM
from experiments.lifecycle.items import create_ranking
from experiments.models import Allocation, Experiment, Notice
from experiments.models.fields import DAY, now_micros, to_datetime

SLOTS = 200_000
RUNNING = 10  # Of the month-long tests, whatever the size.
PAGE = {"assigned_by": "browser", "url": "https://shop.example.com/"}
# A bandit's weights on successive days, as the variants of six visitors.
DECKS = [(0, 0, 1, 1, 2, 2), (0, 1, 1, 1, 2, 2), (0, 1, 1, 1, 1, 2)]


class Slot(NamedTuple):
    """Each visitor draws one, so a period's share of the slots is its share of the visitors."""

    project_id: int
    experiment_id: int
    allocation_id: int
    day: int
    variant: int


def customer(project: Project, experiments: int) -> list[Slot]:
    lifecycle.save_goal(project, by=SYSTEM, key="purchase", kind="value")
    revenue = {"goals": [{"goal": "purchase"}]}
    slots, tests = [], experiments - 6
    for number in range(tests):
        ago = 0 if number >= tests - RUNNING else 335 - 330 * number // tests
        fields = revenue | (PAGE if number % 2 else {})
        slots += _run(project, f"test-{number}", 0.75 / tests, 30, ago, **fields)
    slots += _run(project, "year", 0.1, 365, variants=3, mode="thompson", **revenue)
    slots += _run(project, "page", 0.1, 365, **PAGE)
    slots += _run(project, "wide", 0.05, 30, variants=100)
    _create(project, "draft", 2, **PAGE)
    items = dict.fromkeys(f"item-{number}" for number in range(200))
    shelf = create_ranking(project, by=SYSTEM, key="shelf", name="Shelf", goal="click", items=items)
    lifecycle.start(shelf, by=SYSTEM)
    return slots


def members(project: Project) -> list[Slot]:
    return _run(project, "members", 0, 30, attributes=["plan", "country"])


def tenant(number: int) -> list[Slot]:
    project = create_workspace(User.objects.create_user(f"{number}@example.com"), f"Shop {number}")
    return _run(project, "first", 0, 2) + _run(project, "second", 0, 2)


def _create(project: Project, key: str, variants: int, **fields: Any) -> Experiment:
    rows: list[dict[str, Any]] = [{"key": f"v{number}"} for number in range(variants)]
    if "url" in fields:
        rows[1]["changes"] = [{"type": "text", "selector": "h1", "value": f"Headline of {key}"}]
    return lifecycle.create(
        project, by=SYSTEM, key=key, name=key.capitalize(), goal="signup", variants=rows, **fields
    )


def _run(
    project: Project, key: str, share: float, days: int, ago: int = 0, variants: int = 2, **fields
) -> list[Slot]:
    """An experiment that ran for `days`, up to `ago` days back. With no `ago`, it still runs."""
    experiment = _create(project, key, variants, **fields)
    lifecycle.start(experiment, by=SYSTEM)
    first = now_micros() // DAY - ago - days
    dates = {"started_at": to_datetime(first * DAY)}
    if ago:
        lifecycle.finish(experiment, by=SYSTEM)
        dates["finished_at"] = to_datetime((first + days) * DAY)
    Experiment.objects.filter(pk=experiment.pk).update(**dates)
    Notice.objects.filter(experiment=experiment).update(dispatched=True)
    experiment.allocations.update(created_at=dates["started_at"])

    slots, allocation, deck = [], experiment.allocations.get(), tuple(range(variants))
    for day in range(first, first + days):
        if experiment.is_bandit and day > first:
            deck = DECKS[day % len(DECKS)]
            allocation = Allocation.objects.create(
                experiment=experiment,
                weights=[deck.count(variant) / len(deck) for variant in range(variants)],
                reason="Simulated.",
                created_at=to_datetime(day * DAY),
            )
        repeats = range(max(round(share * SLOTS / days / len(deck)), 1))
        slots += [
            Slot(project.pk, experiment.pk, allocation.pk, day, variant)
            for variant, _ in product(deck, repeats)
        ]
    return slots
