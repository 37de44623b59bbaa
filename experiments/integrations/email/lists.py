"""Changing and searching a campaign's recipients and a project's suppression list."""

import json
from typing import IO, TypeVar

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import AuditEntry, Project
from experiments.integrations.email import addresses, suppressions, uploads
from experiments.integrations.email.mailers import mailer_of
from experiments.integrations.email.uploads import Upload
from experiments.integrations.files.header import plain_name
from experiments.lifecycle import StateError
from experiments.lifecycle.rules import require
from experiments.lifecycle.transaction import audit
from experiments.models import sql
from experiments.models.campaign import Campaign, Recipient, Suppression

Listed = TypeVar("Listed", Recipient, Suppression)


def add_recipients(campaign: Campaign, file: IO[bytes], *, by: str) -> Upload:
    """Add a file's addresses to a draft. An address that it has already keeps its first row."""
    _lock_draft(campaign)
    mailer = mailer_of(campaign.experiment.project_id)
    with uploads.read(file) as (upload, batches):
        before = campaign.recipients.count()
        limit = f"A campaign has at most {uploads.MAX_RECIPIENTS:,} recipients."
        require(before + upload.read <= uploads.MAX_RECIPIENTS, "file", limit)
        for batch in batches:
            rows = [
                (
                    campaign.pk,
                    visitor,
                    addresses.digest(mailer, address),
                    address,
                    json.loads(cells),
                )
                for visitor, address, cells in batch
            ]
            with transaction.atomic():  # Short ones, so that visitors' writes get their turn.
                _lock_draft(campaign)
                campaign.columns = _merged(campaign.columns, upload.columns)
                campaign.save(update_fields=["columns"])
                names = ("campaign_id", "visitor", "digest", "address", "fields")
                sql.insert(Recipient, names, rows, "ON CONFLICT DO NOTHING")
    upload.added = campaign.recipients.count() - before
    audit(campaign.experiment, by, f"added {upload.added:,} recipients to")
    return upload


@transaction.atomic
def clear_recipients(campaign: Campaign, *, by: str) -> None:
    _lock_draft(campaign)
    campaign.recipients.all().delete()
    campaign.columns = []
    campaign.save(update_fields=["columns"])
    audit(campaign.experiment, by, "removed the recipients of")


def add_suppressions(project: Project, file: IO[bytes], *, by: str) -> Upload:
    before = project.suppressions.count()
    with uploads.read(file) as (upload, batches):
        for batch in batches:
            suppressions.add(project, (entry.address for entry in batch))
    upload.added = project.suppressions.count() - before
    AuditEntry.record(project, by, f"added {upload.added:,} to the suppression list")
    return upload


def matching(
    rows: QuerySet[Listed], project_id: int, address: str = "", status: str = ""
) -> QuerySet[Listed]:
    """Recipients or suppressions. An address is found by its hash, so even once erased."""
    wanted = {"digest": address and suppressions.digest_of(project_id, address), "status": status}
    return rows.filter(**{name: value for name, value in wanted.items() if value})


@transaction.atomic
def _lock_draft(campaign: Campaign) -> None:
    campaign.lock()
    if not campaign.is_draft:
        raise StateError("Recipients cannot change once sending has begun.")


def _merged(old: list[str], new: list[str]) -> list[str]:
    return list({plain_name(name): name for name in (*old, *new)}.values())
