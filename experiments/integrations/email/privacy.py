"""What a project's campaigns hold about one address."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from accounts.models import Project
from experiments.integrations.email import suppressions
from experiments.integrations.email.exports import OUTCOME_COLUMNS
from experiments.models.campaign import Hit, Recipient, Suppression


def export_address(project: Project, address: str) -> dict[str, Any]:
    """Each recipient's "visitor" is the id of their exposures and events."""
    digest = suppressions.digest_of(project.pk, address)
    columns = ("address", "fields", *OUTCOME_COLUMNS, *Recipient.FLAGS)
    recipients = _recipients(project).filter(digest=digest)
    suppression = project.suppressions.filter(digest=digest).values("reason", "created_at")
    return {
        "recipients": list(recipients.values(*columns, key=F("campaign__experiment__key"))),
        "suppression": suppression.first(),
    }


def addresses_of(project: Project, visitors: list[str]) -> list[str]:
    """The addresses behind any of these ids that are recipients'."""
    recipients = _recipients(project).filter(visitor__in=visitors).exclude(address="")
    return list(recipients.values_list("address", flat=True).distinct())


@transaction.atomic
def erase(project: Project, address: str) -> list[str]:
    """Forget an address and its fields, and never mail it again. Returns its visitor ids."""
    digest = suppressions.digest_of(project.pk, address)
    suppressions.suppress(project.pk, digest, "", Suppression.Reason.ERASED)
    project.suppressions.filter(digest=digest).update(address="")
    recipients = _recipients(project).filter(digest=digest)
    Hit.objects.filter(recipient__in=recipients).delete()
    flags = dict.fromkeys(Recipient.FLAGS, False)
    recipients.update(address="", fields={}, detail="", ses_id="", **flags)
    return list(recipients.values_list("visitor", flat=True))


def _recipients(project: Project) -> QuerySet[Recipient]:
    return Recipient.objects.filter(campaign__experiment__project=project)
