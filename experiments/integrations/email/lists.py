"""Reading lists of addresses from files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import AuditEntry, Project
from experiments.integrations.email import addresses, links, suppressions
from experiments.integrations.email.mailers import mailer_of
from experiments.integrations.files.errors import FileError, quoted
from experiments.integrations.files.header import plain_name
from experiments.integrations.files.table import Table, open_table
from experiments.lifecycle import StateError
from experiments.lifecycle.rules import require
from experiments.lifecycle.transaction import audit
from experiments.models import sql
from experiments.models.campaign import Campaign, Recipient, Suppression

MAX_BYTES = 100_000_000
MAX_RECIPIENTS = 1_000_000
MAX_COLUMNS = 100
MAX_CELL = 2_000
MAX_NAMED_ROWS = 20
BATCH = 2_000
ADDRESS_COLUMNS = ("email", "email address", "mail", "recipient", "subscriber email", "to")

Entry = tuple[str, dict[str, str]]
Listed = TypeVar("Listed", Recipient, Suppression)


@dataclass
class Upload:
    """What became of a file's rows."""

    read: int = 0
    added: int = 0
    skipped: int = 0
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def repeated(self) -> int:
        return self.read - self.added


def add_recipients(campaign: Campaign, file: IO[bytes], *, by: str) -> Upload:
    """Add a file's addresses to a draft. An address that it has already keeps its first row."""
    _lock_draft(campaign)
    mailer = mailer_of(campaign.experiment.project_id)
    with _read(file) as (upload, batches):
        before = campaign.recipients.count()
        limit = f"A campaign has at most {MAX_RECIPIENTS:,} recipients."
        require(before + upload.read <= MAX_RECIPIENTS, "file", limit)
        for batch in batches:
            rows = [
                (
                    campaign.pk,
                    links.new_visitor(),
                    addresses.digest(mailer, address),
                    address,
                    cells,
                )
                for address, cells in batch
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
    with _read(file) as (upload, batches):
        for batch in batches:
            suppressions.add(project, (address for address, _ in batch))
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


@contextmanager
def _read(file: IO[bytes]) -> Iterator[tuple[Upload, Iterator[list[Entry]]]]:
    """The whole file is read before any of it is handed on, so a fault in it adds nobody."""
    upload = Upload()
    with TemporaryFile("w+") as spool:
        try:
            with open_table(
                file, ADDRESS_COLUMNS, headless=["email"], max_bytes=MAX_BYTES
            ) as table:
                spool.writelines(f"{json.dumps(entry)}\n" for entry in _entries(table, upload))
        except FileError as error:
            raise ValidationError({"file": " ".join([*upload.notes[:1], str(error)])}) from None
        require(upload.read, "file", " ".join(["The file has no address.", *upload.notes[:3]]))
        spool.seek(0)
        yield upload, iter(lambda: [json.loads(line) for line in islice(spool, BATCH)], [])


def _entries(table: Table, upload: Upload) -> Iterator[Entry]:
    column = table.find(ADDRESS_COLUMNS) or table.columns[0]
    if len(table.columns) > MAX_COLUMNS:
        raise FileError(f"A list has at most {MAX_COLUMNS} columns.")
    names: dict[str, str] = {}
    for name in table.columns:
        if name != column and plain_name(name):
            names.setdefault(plain_name(name), name)
    upload.columns, upload.notes = list(names.values()), list(table.notes)
    if not table.last_row:
        upload.notes.append("With no column called “email”, each line was read as an address.")
    for number, row in table.rows():
        if upload.read + upload.skipped >= MAX_RECIPIENTS:
            raise FileError(f"A list has at most {MAX_RECIPIENTS:,} rows.")
        address = addresses.parse(row[column])
        cells = {key: row[name].replace("\0", "") for key, name in names.items() if row[name]}
        if address is None:
            _skip(upload, f"Row {number}: {quoted(row[column])} is not an email address.")
        elif any(len(cell) > MAX_CELL for cell in cells.values()):
            _skip(upload, f"Row {number} has a cell of more than {MAX_CELL:,} characters.")
        else:
            upload.read += 1
            yield address, cells


def _skip(upload: Upload, cause: str) -> None:
    upload.skipped += 1
    if upload.skipped <= MAX_NAMED_ROWS:
        upload.notes.append(cause)
