"""Starting, pausing and stopping the sending of a campaign. A repeated step changes nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from experiments import lifecycle
from experiments.integrations.email import drafts
from experiments.lifecycle import SYSTEM, StateError
from experiments.lifecycle.rules import require
from experiments.lifecycle.transaction import audit, changing
from experiments.models import Experiment, Notice
from experiments.models.campaign import Campaign, Recipient

Status = Campaign.Status
LIVE = (Status.SENDING, Status.PAUSED)


def send(campaign: Campaign, *, by: str, at: datetime | None = None) -> None:
    """Begin the first wave, now or `at` a later time."""
    with _changing(campaign):
        if campaign.is_draft:
            require(not at or at > timezone.now(), "at", "This time has passed.")
            campaign.next_wave_at = at or timezone.now()
            _begin(campaign, by, "began sending")
        elif campaign.status != Status.SENDING:
            raise StateError(f"This campaign has begun already, and is {campaign.status}.")


def resume(campaign: Campaign, *, by: str) -> None:
    with _changing(campaign):
        if campaign.status == Status.PAUSED:
            _begin(campaign, by, "resumed the sending of")
        elif campaign.status != Status.SENDING:
            raise StateError("Only a paused campaign can be resumed.")


def pause(campaign: Campaign, *, by: str, problem: str = "") -> None:
    """Send nothing for now. Clicks on what was sent still count."""
    with _changing(campaign) as experiment:
        if campaign.status == Status.SENDING:
            _enter(campaign, Status.PAUSED, by, "paused the sending of", problem)
            if problem:
                message = f"Sending is paused. {problem}"
                kind = Notice.Kind.HEALTH_ALERT
                experiment.notices.create(kind=kind, message=message, data={"check": "sending"})
        elif campaign.status != Status.PAUSED and by != SYSTEM:
            raise StateError("This campaign is not being sent.")


def stop(campaign: Campaign, *, by: str) -> None:
    """Send no more, for good."""
    with _changing(campaign):
        if campaign.is_draft:
            raise StateError("A draft cannot be stopped. Send it, or delete it.")
        if campaign.status in LIVE:
            _end(campaign, Status.STOPPED, by, "stopped the sending of")


def complete(campaign: Campaign) -> None:
    with _changing(campaign):
        if campaign.status == Status.SENDING and not campaign.unsent().exists():
            _end(campaign, Status.DONE, SYSTEM, "sent the last wave of")


def next_wave(campaign: Campaign, *, by: str) -> None:
    """Begin the next wave without waiting, unless one is under way."""
    with _changing(campaign) as experiment:
        if campaign.status != Status.SENDING:
            raise StateError("This campaign is not being sent.")
        if not campaign.waves.filter(closed_at=None).exists():
            campaign.next_wave_at = campaign.due_at = timezone.now()
            campaign.save()
            audit(experiment, by, "began the next wave of")


def retry_refused(campaign: Campaign, *, by: str) -> None:
    """Try again those that the mail server turned down, and so certainly did not send."""
    with _changing(campaign) as experiment:
        if campaign.status not in (*LIVE, Status.DONE) or experiment.finished_at:
            raise StateError("This campaign is not being sent.")
        refused = campaign.recipients.filter(status=Recipient.Status.REFUSED)
        if refused.update(status=Recipient.Status.DEFERRED, deferrals=0, retry_at=timezone.now()):
            status = Status.PAUSED if campaign.status == Status.PAUSED else Status.SENDING
            _enter(campaign, status, by, "retried the refused recipients of", campaign.problem)


STEPS: dict[str, Callable[..., None]] = {
    "pause": pause,
    "resume": resume,
    "stop": stop,
    "next": next_wave,
    "retry": retry_refused,
}


def pause_after_restore() -> None:
    """A backup cannot know who was mailed after it was made."""
    problem = (
        "This install was restored from a backup. Anyone mailed after the backup was made would "
        "be mailed again: check your mail server's log before you resume."
    )
    for campaign in Campaign.objects.filter(status=Status.SENDING):
        pause(campaign, by=SYSTEM, problem=problem)


@contextmanager
def _changing(campaign: Campaign) -> Iterator[Experiment]:
    with changing(campaign.experiment):
        campaign.lock()
        yield campaign.experiment


def _begin(campaign: Campaign, by: str, verb: str) -> None:
    if obstacles := drafts.obstacles(campaign):
        raise StateError(" ".join(obstacles))
    if not campaign.experiment.rollout:
        lifecycle.start(campaign.experiment, by=by)
    _enter(campaign, Status.SENDING, by, verb)


def _enter(campaign: Campaign, status: str, by: str, verb: str, problem: str = "") -> None:
    campaign.status, campaign.problem = status, problem
    campaign.due_at = timezone.now() if status == Status.SENDING else None
    campaign.save()
    audit(campaign.experiment, by, verb)


def _end(campaign: Campaign, status: str, by: str, verb: str) -> None:
    """The experiment runs on until the last recipient's conversion window has closed."""
    campaign.next_wave_at = None
    campaign.waves.filter(closed_at=None).update(closed_at=timezone.now())
    _enter(campaign, status, by, verb)
    experiment = campaign.experiment
    if not (experiment.finished_at or experiment.ends_at):
        ends_at = timezone.now() + timedelta(days=experiment.window_days)
        lifecycle.update(experiment, by=SYSTEM, ends_at=ends_at)
