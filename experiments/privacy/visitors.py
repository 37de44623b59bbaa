"""All that a project holds about one person, found by any of their ids or by their address."""

from typing import Any

from django.db import transaction

from accounts.models import AuditEntry, Project
from experiments.analysis import counting
from experiments.integrations.email import privacy as email
from experiments.lifecycle.rules import require
from experiments.models import Alias
from experiments.privacy.rows import TABLES, rows_of


def export(project: Project, *, by: str, visitor: str = "", address: str = "") -> dict[str, Any]:
    ids, addresses = _identify(project, visitor, address)
    AuditEntry.record(project, by, "exported a visitor's data")
    return {
        "ids": sorted(ids),
        **{table: list(rows_of(project, table, ids)) for table in TABLES},
        "email": [email.export_address(project, each) for each in addresses],
    }


def erase(project: Project, *, by: str, visitor: str = "", address: str = "") -> int:
    """Returns how many rows went. An address stays suppressed, as a keyed hash."""
    counting.catch_up(project.pk)
    with transaction.atomic():
        ids, addresses = _identify(project, visitor, address)
        found = (
            model.objects.filter(project=project, visitor__in=ids) for model in TABLES.values()
        )
        erased = sum(rows.count() for rows in found)
        erased += sum(len(email.erase(project, each)) for each in addresses)
        counting.forget(project.pk, ids)
        AuditEntry.record(project, by, "erased a visitor")  # Never who.
    return erased


def _identify(project: Project, visitor: str, address: str) -> tuple[set[str], set[str]]:
    """The person's ids and addresses. Links lead to recipients, and an address to more ids."""
    require(bool(visitor) != bool(address), "visitor", "Give either a visitor's id or an address.")
    ids = _linked(project, {visitor}) if visitor else set()
    addresses = {address} if address else set(email.addresses_of(project, list(ids)))
    for each in addresses:
        ids.update(row["visitor"] for row in email.export_address(project, each)["recipients"])
    return _linked(project, ids), addresses


def _linked(project: Project, ids: set[str]) -> set[str]:
    roots = Alias.roots(project.pk, ids)
    return {*ids, *roots, *roots.values()}
