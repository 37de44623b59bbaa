"""Fills a bootstrapped install. It runs in a process of its own, with the install's settings."""

import os
import sys
import time

import django
from django.db import connection, transaction

from benchmarks.scale.sizes import Size

VISITORS_PER_TENANT = 200
HASTE = {
    "sqlite": ["PRAGMA journal_mode=MEMORY", "PRAGMA synchronous=OFF", "PRAGMA cache_size=-999999"],
    "postgresql": [
        "SET synchronous_commit=off",
        "SET work_mem='512MB'",
        "SET enable_mergejoin=off",
    ],
}
# What a running PostgreSQL does by itself. Nothing analyses a SQLite install, so neither do we.
SETTLE = {"sqlite": ["PRAGMA journal_mode=WAL"], "postgresql": ["VACUUM ANALYZE", "CHECKPOINT"]}


def seed(size: Size) -> None:
    from accounts.models import Project, User
    from benchmarks.scale import plan, rows
    from experiments.analysis import counting
    from experiments.analysis.refresh import refresh
    from experiments.models import Experiment

    _execute(HASTE)
    User.objects.update(is_staff=True, is_superuser=True)
    project = Project.objects.get()
    with transaction.atomic():
        slots, members = plan.customer(project, size.experiments), plan.members(project)
        tenants = [slot for number in range(size.tenants) for slot in plan.tenant(number)]
        _say(size, "experiments")
        rows.add_visitors(slots, size.visitors - size.members)
        rows.add_visitors(members, size.members, numbered=True)
        rows.add_visitors(tenants, size.tenants * VISITORS_PER_TENANT)
        _say(size, "exposures")
        rows.add_conversions()
        rows.note_all()
        _say(size, "events and links")
    if connection.vendor == "postgresql":
        _execute({"postgresql": ["ANALYZE"]})
    counting.catch_up(project.pk)
    _say(size, "counts")
    for experiment in Experiment.objects.all():
        refresh(experiment)
    _execute(SETTLE)
    _say(size, "reports")


def _execute(statements: dict[str, list[str]]) -> None:
    with connection.cursor() as cursor:
        for statement in statements[connection.vendor]:
            cursor.execute(statement)


def _say(size: Size, done: str) -> None:
    print(f"{time.strftime('%X')} {connection.vendor} {size.name}: {done}", file=sys.stderr)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "liftwise.settings"
    django.setup()
    seed(Size.parse(sys.argv[1]))
