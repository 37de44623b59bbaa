"""Storing what became of each message."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from experiments.integrations.email import suppressions
from experiments.integrations.email.smtp import Outcome, Reply
from experiments.models.campaign import Mailer, Recipient, Suppression

Status = Recipient.Status
MAX_DEFERRALS = 8
FIRST_RETRY = timedelta(minutes=5)
_FINAL = {
    Outcome.UNKNOWN: Status.UNKNOWN,
    Outcome.BOUNCED: Status.BOUNCED,
    Outcome.REFUSED: Status.REFUSED,
}


@transaction.atomic
def store(mailer: Mailer, batch: Sequence[Recipient], replies: Sequence[Reply]) -> None:
    """`replies` answer the start of `batch`. The rest were not tried, and go back in the queue."""
    sent = []
    for recipient, reply in zip(batch, replies, strict=False):
        if reply.outcome != Outcome.SENT:
            _store_failure(mailer, recipient, reply)
            continue
        sent.append(recipient)
        if mailer.topic:  # SES answers "250 Ok" and its id for the message.
            ses_id = reply.text.rpartition(" ")[2][:100]
            Recipient.objects.filter(pk=recipient.pk).update(ses_id=ses_id)
    _update(sent, status=Status.SENT, detail="")
    _update(batch[len(replies) :], status=Status.DEFERRED, retry_at=timezone.now())


def mark_abandoned(before: datetime) -> None:
    abandoned = Recipient.objects.filter(status=Status.SENDING, sent_at__lt=before)
    if abandoned.exists():
        abandoned.update(
            status=Status.UNKNOWN, detail="The sender stopped before it had an answer."
        )


def _store_failure(mailer: Mailer, recipient: Recipient, reply: Reply) -> None:
    status, retry_at = _FINAL.get(reply.outcome, Status.DEFERRED), timezone.now()
    deferrals = recipient.deferrals
    if reply.outcome == Outcome.DEFERRED:
        retry_at += FIRST_RETRY * 2**deferrals
        deferrals += 1
        status = Status.REFUSED if deferrals > MAX_DEFERRALS else status
    _update([recipient], status=status, detail=reply.text, deferrals=deferrals, retry_at=retry_at)
    if status == Status.BOUNCED:
        reason = Suppression.Reason.BOUNCED
        suppressions.suppress(mailer.pk, recipient.digest, recipient.address, reason)


def _update(recipients: Sequence[Recipient], **values: object) -> None:
    """SES may already have said more, and a very slow batch may have been given up for lost."""
    later = [Status.DELIVERED, Status.BOUNCED, Status.COMPLAINED]
    rows = Recipient.objects.filter(pk__in=[recipient.pk for recipient in recipients])
    rows.exclude(status__in=later).update(**values)
