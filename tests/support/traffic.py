"""Puts raw rows straight into the store, for tests that need exact numbers or past times."""

from itertools import count

import msgspec
from django.db import transaction

from experiments.analysis.counting import catch_up
from experiments.delivery import links, store
from experiments.models.fields import DAY, now_micros

_serial = count()


def ago(days):
    return now_micros() - round(days * DAY)


def expose(experiment, visitors, variant=0, time=None, segment=None):
    """Expose these ids to the variant at this position, under the latest allocation."""
    allocation = experiment.allocations.filter(context="").last().pk
    rest = (time or now_micros(), msgspec.json.encode(segment).decode() if segment else "")
    store.add_exposures(
        [
            store.ExposureRow(experiment.project_id, id_, experiment.pk, variant, allocation, *rest)
            for id_ in visitors
        ]
    )


def track(project, visitors, goal="signup", time=None, **fields):
    """An event for each of these ids. `fields` are key, value and refunds."""
    time = time or now_micros()
    store.add_events([store.EventRow(project.pk, id_, goal, time, **fields) for id_ in visitors])


@transaction.atomic
def identify(project, visitor, user):
    return links.link(project.pk, [links.Pair(visitor, user, True)])[0]


def feed(experiment, visitors, conversions, *, goal=None, value=None, days_ago=0, segment=None):
    """New visitors and conversions for each variant, counted. Returns the ids by variant."""
    time, groups = ago(days_ago), []
    for variant, (seen, converted) in enumerate(zip(visitors, conversions, strict=True)):
        groups.append([f"visitor-{next(_serial)}" for _ in range(seen)])
        expose(experiment, groups[-1], variant, time, segment)
        key = goal or experiment.goal.key
        track(experiment.project, groups[-1][:converted], key, time, value=value)
    catch_up(experiment.project_id)
    return groups
