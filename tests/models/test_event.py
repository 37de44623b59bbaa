import re

from django.db import connection

from experiments.delivery import store
from experiments.models import Event


def test_a_rare_goals_latest_events_are_found_without_reading_the_others(project):
    store.add_events([store.EventRow(project.pk, f"v{n}", "common", n) for n in range(2_000)])
    if connection.vendor == "postgresql":
        connection.cursor().execute(f"ANALYZE {Event._meta.db_table}")
    plan = Event.objects.filter(project=project, goal="rare").order_by("-id")[:50].explain()
    assert re.search(r"(USING INDEX \w+|Index Cond:) \(.*goal", plan), plan
