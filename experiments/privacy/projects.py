"""Exporting and deleting a whole project."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms.models import model_to_dict
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.text import compress_sequence
from msgspec import json

from accounts import plans
from accounts.models import AuditEntry, Project
from experiments.analysis.refresh import current_report
from experiments.integrations import background
from experiments.integrations.files.pages import in_pages
from experiments.models import Backlog, Conflict, Count, Experiment, Outcome, Remnant, sql
from experiments.models.backlog import MAX_WORK, visitors_of
from experiments.models.campaign import Message, Recipient
from experiments.models.ranking import ItemCount
from experiments.privacy.rows import TABLES, Row, rows_of

# A request that began before the deletion may still store a row.
STRAGGLERS = timedelta(minutes=1)


def export(project: Project, *, by: str) -> StreamingHttpResponse:
    """Gzipped JSON Lines, in flat memory. Each line names its `table`. It holds no secret."""
    AuditEntry.record(project, by, "exported the project")
    lines = (json.encode({"table": table, **row}) + b"\n" for table, row in _records(project))
    return StreamingHttpResponse(
        compress_sequence(lines),
        content_type="application/gzip",
        headers={"Content-Disposition": f'attachment; filename="project-{project.pk}.jsonl.gz"'},
    )


@transaction.atomic
def delete(project: Project, *, by: str) -> None:
    """Its keys and pages stop working at once. `sweep_deleted` then removes its raw rows."""
    experiment_ids = list(project.experiments.values_list("pk", flat=True))
    Remnant.objects.get_or_create(
        project_id=project.pk, defaults={"experiment_ids": experiment_ids}
    )
    AuditEntry.record(project, by, f"deleted the project {project}")
    Backlog.objects.filter(project=project).delete()
    project.delete()
    plans.enforce(project.organisation)


def sweep_deleted() -> None:
    background.spread(sweep, Remnant.objects.values_list("pk", flat=True))


def sweep(project_id: int) -> None:
    for remnant in Remnant.objects.filter(pk=project_id):
        last_pass = timezone.now() > remnant.deleted_at + STRAGGLERS
        for raw in (Backlog, *TABLES.values()):
            _delete_in_steps(raw.objects.filter(project_id=project_id))
        for derived in (Outcome, Conflict, Count, ItemCount):
            _delete_in_steps(derived.objects.filter(experiment__in=remnant.experiment_ids))
        if last_pass:
            remnant.delete()


def _delete_in_steps(rows: QuerySet[Any]) -> None:
    while ids := list(rows.values_list("pk", flat=True)[:MAX_WORK]):
        rows.model.objects.filter(pk__in=sql.among(ids)).delete()


def _records(project: Project) -> Iterator[tuple[str, Row]]:
    yield "project", _settings(project)
    yield from (("goals", _settings(goal)) for goal in project.goals.all())
    yield from (("experiments", _experiment(each)) for each in project.experiments.all())
    for table, model in TABLES.items():
        for ids in visitors_of(model.objects.filter(project=project)):
            yield from ((table, row) for row in rows_of(project, table, ids))
    recipients = Recipient.objects.filter(campaign__experiment__project=project)
    columns = ("visitor", "address", "fields", "status", "wave", "sent_at", *Recipient.FLAGS)
    yield from (("recipients", row) for row in _pages(recipients, columns))
    kept = ("address", "reason", "created_at")
    yield from (("suppressions", row) for row in _pages(project.suppressions.all(), kept))


def _pages(rows: QuerySet[Any], columns: tuple[str, ...]) -> Iterable[Row]:
    for _, *values in in_pages(rows.values_list("id", *columns), "id"):
        yield dict(zip(columns, values, strict=True))


def _experiment(experiment: Experiment) -> Row:
    messages = Message.objects.filter(variant__experiment=experiment)
    return {
        **_settings(experiment),
        **{name: getattr(experiment, name) for name in ("status", "started_at", "finished_at")},
        "goals": [{**_settings(use), "goal": use.goal.key} for use in experiment.goals.all()],
        "variants": [_settings(variant) for variant in experiment.variants.all()],
        "messages": list(messages.order_by("variant__position").values("subject", "body")),
        "items": list(experiment.items.values("key", "name", "active")),
        "allocations": list(
            experiment.allocations.values("id", "context", "weights", "reason", "created_at")
        ),
        "report": current_report(experiment),
    }


def _settings(row: Model) -> Row:
    return model_to_dict(row, exclude=["id", "organisation", "project", "experiment"])
