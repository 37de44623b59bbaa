"""Sending campaigns, a short turn at a time.

A recipient is marked as being sent to before the mail server hears of them. Only an answer that
proves the message did not go puts them back; after a crash they are unknown, and stay so.
"""

import secrets
import time
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import Min
from django.utils import timezone

from experiments.integrations import background
from experiments.integrations.email import (
    addresses,
    composing,
    drafts,
    links,
    results,
    smtp,
    states,
    waves,
)
from experiments.integrations.email.content import Content
from experiments.integrations.email.mailers import mailer_of
from experiments.integrations.email.smtp import Outcome, Reply
from experiments.lifecycle import SYSTEM, StateError
from experiments.lifecycle.transaction import audit
from experiments.models import Experiment, Lease
from experiments.models.campaign import Campaign, Mailer, Recipient

TURN_SECONDS = 20
GRACE_SECONDS = 60  # For the message in flight when a turn ends.
TEST_SECONDS = 20
REST_SECONDS = 30
# A crash leaves one batch unknown, so a batch is what takes this long to send, within a limit.
BATCH_SECONDS, MAX_BATCH = 0.25, 200
EXPORT_BATCH = 500
MAX_REFUSALS = 10
ABANDONED = timedelta(minutes=5)


def send_campaigns() -> None:
    """Periodic. Each project that has mail due gets a thread."""
    results.mark_abandoned(timezone.now() - ABANDONED)
    due = Campaign.objects.filter(due_at__lte=timezone.now()).values("experiment__project")
    projects = due.annotate(since=Min("due_at")).order_by("since")
    background.spread(send_due, projects.values_list("experiment__project", flat=True))


def send_due(project_id: int) -> None:
    """One turn of the project's longest-waiting campaign. The lease keeps to the project's rate."""
    lease, holder = f"mail:{project_id}", secrets.token_hex(8)
    if not Lease.take(lease, holder, TURN_SECONDS + GRACE_SECONDS):
        return
    try:
        due = Campaign.objects.filter(experiment__project=project_id, due_at__lte=timezone.now())
        if campaign := due.select_related("experiment__project").order_by("due_at").first():
            # If the turn fails, the project's other campaigns still get theirs.
            later = timezone.now() + timedelta(seconds=REST_SECONDS)
            due.filter(pk=campaign.pk).update(due_at=later)
            take_turn(campaign)
    finally:
        Lease.release(lease, holder)


def take_turn(campaign: Campaign) -> None:
    experiment = campaign.experiment
    if experiment.status == Experiment.Status.PAUSED:
        states.pause(campaign, by=SYSTEM)
    elif experiment.status == Experiment.Status.FINISHED and not experiment.rollout:
        states.stop(campaign, by=SYSTEM)
    elif obstacles := drafts.obstacles(campaign):
        states.pause(campaign, by=SYSTEM, problem=" ".join(obstacles))
    else:
        waves.open_if_due(campaign)
        try:
            if waves.has_work(campaign):
                _Turn(campaign).run()
        except smtp.ServerError as error:
            if error.lasting:
                states.pause(campaign, by=SYSTEM, problem=str(error))
            waves.reschedule(campaign, REST_SECONDS, str(error))
        else:
            waves.reschedule(campaign)


def send_test(campaign: Campaign, to: str, *, by: str) -> None:
    """Mail every variant to one address. Nothing is counted."""
    mailer = mailer_of(campaign.experiment.project_id)
    if not (address := addresses.parse(to)):
        raise ValidationError({"to": "Enter one email address."})
    if not (mailer.host and campaign.from_address):
        raise StateError("A test needs the project's mail server, and a From address.")
    lease, holder = f"mail-test:{mailer.pk}", secrets.token_hex(8)
    if not Lease.take(lease, holder, 2 * TEST_SECONDS):
        raise StateError("Another test is being sent. Try again in a moment.")
    try:
        with smtp.session(mailer, TEST_SECONDS) as session:
            for said in composing.contents_of(campaign).values():
                values = composing.sample_values(campaign, said, address)
                message = composing.compose(campaign, mailer, said, values, links.new_visitor())
                reply = session.deliver(campaign.from_address, address, message)
                if reply.outcome != Outcome.SENT:
                    raise smtp.ServerError(reply.text, lasting=False)
                time.sleep(1 / mailer.rate)
    except smtp.ServerError as error:
        raise StateError(f"The test was not sent. {error}") from None
    finally:
        Lease.release(lease, holder)
    audit(campaign.experiment, by, "sent a test of")


class _Turn:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._mailer: Mailer = mailer_of(campaign.experiment.project_id)
        self._contents: dict[int, Content] = composing.contents_of(campaign)
        self._queue = waves.Queue(campaign, set(self._contents))
        self._began = self._free_at = time.monotonic()
        self._tried = self._sent = self._refusals = 0

    def run(self) -> None:
        if self._campaign.is_export:
            while not self._is_over() and self._queue.take(EXPORT_BATCH) is not None:
                time.sleep(0.01)  # SQLite lets a waiting writer in only if the lock stays free.
            return
        with smtp.session(self._mailer, TURN_SECONDS + GRACE_SECONDS) as session:
            while not self._is_over() and (batch := self._queue.take(self._pace())) is not None:
                if not self._send(session, batch):
                    return

    def _is_over(self) -> bool:
        return time.monotonic() > self._began + TURN_SECONDS or background.ending()

    def _pace(self) -> int:
        rate = self._tried / max(time.monotonic() - self._began, 0.001)
        return max(1, min(MAX_BATCH, int(rate * BATCH_SECONDS)))

    def _send(self, session: smtp.Session, batch: list[Recipient]) -> bool:
        """Whether the session can go on."""
        replies: list[Reply] = []
        try:
            for recipient in batch:
                if self._is_over():
                    return False
                message = self._compose(recipient)
                self._wait()
                replies.append(Reply(Outcome.UNKNOWN, "Sending was interrupted."))
                replies[-1] = session.deliver(
                    self._campaign.from_address, recipient.address, message
                )
                if not self._survives(replies[-1]):
                    return False
            return True
        finally:
            results.store(self._mailer, batch, replies)

    def _compose(self, recipient: Recipient) -> bytes:
        said = self._contents[recipient.variant or 0]
        values = composing.tracked_values(self._mailer, recipient, said)
        return composing.compose(self._campaign, self._mailer, said, values, recipient.visitor)

    def _wait(self) -> None:
        if (early := self._free_at - time.monotonic()) > 0:
            time.sleep(early)
        self._free_at = time.monotonic() + 1 / self._mailer.rate
        self._tried += 1

    def _survives(self, reply: Reply) -> bool:
        """Raises ServerError where going on at once would only use up the list."""
        if reply.outcome == Outcome.SENT:
            self._sent, self._refusals = self._sent + 1, 0
        elif reply.outcome in (Outcome.REFUSED, Outcome.DEFERRED):
            self._refusals += 1
            if self._refusals == MAX_REFUSALS:
                cause = (
                    f"The mail server turned down {MAX_REFUSALS} messages in a row: {reply.text}"
                )
                raise smtp.ServerError(cause, lasting=reply.outcome == Outcome.REFUSED)
        elif reply.outcome != Outcome.BOUNCED:
            lost = reply.outcome == Outcome.UNKNOWN and self._recent_unknowns() >= MAX_REFUSALS - 1
            lasting = lost or reply.outcome == Outcome.SERVER_REFUSES
            if lasting or not self._sent:
                raise smtp.ServerError(f"The mail server: {reply.text}", lasting=lasting)
            return False  # Many servers end a session after so many messages.
        return True

    def _recent_unknowns(self) -> int:
        unknown = self._campaign.recipients.filter(status=Recipient.Status.UNKNOWN)
        return unknown.filter(sent_at__gt=timezone.now() - timedelta(hours=1)).count()
