"""The addresses that a project must not mail, matched by keyed hash."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import AuditEntry, Project
from experiments.integrations.email import addresses
from experiments.integrations.email.mailers import mailer_of
from experiments.lifecycle import StateError
from experiments.models import sql
from experiments.models.campaign import Suppression

Reason = Suppression.Reason
# What the owner of an address asked for is theirs to take back, not a member's.
LIFTABLE = (Reason.ADDED, Reason.BOUNCED)


@transaction.atomic
def suppress(project_id: int, digest: str, address: str, reason: str) -> None:
    """The first reason stays, unless a member could lift it and the new one they could not."""
    row, _ = Suppression.objects.get_or_create(
        project_id=project_id, digest=digest, defaults={"address": address, "reason": reason}
    )
    if row.reason in LIFTABLE and reason not in LIFTABLE:
        Suppression.objects.filter(pk=row.pk).update(reason=reason)


def add(project: Project, listed: Iterable[str]) -> None:
    mailer = mailer_of(project.pk)
    rows = (
        Suppression(
            project=project, digest=addresses.digest(mailer, a), address=a, reason=Reason.ADDED
        )
        for a in listed
    )
    Suppression.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def lift(suppression: Suppression, *, by: str) -> None:
    if not Suppression.objects.filter(pk=suppression.pk, reason__in=LIFTABLE).delete()[0]:
        raise StateError("Its owner asked not to be mailed, so this address stays suppressed.")
    AuditEntry.record(suppression.project, by, "took an address off the suppression list")


def among(project_id: int, digests: list[str]) -> set[str]:
    where = f"t.project_id = {project_id:d} AND t.digest = k.value"
    return {digest for (digest,) in sql.lookup(Suppression, "t.digest", where, digests)}


def digest_of(project_id: int, text: str) -> str:
    if not (address := addresses.parse(text)):
        raise ValidationError({"address": "Enter one email address."})
    return addresses.digest(mailer_of(project_id), address)
