"""Opens, clicks and unsubscribes, as events of the recipient's visitor."""

from datetime import datetime, timedelta
from itertools import groupby

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from accounts.models import Project
from experiments import lifecycle
from experiments.delivery import store
from experiments.delivery.bots import is_bot
from experiments.integrations.email import links, suppressions
from experiments.models.campaign import Hit, Recipient, Suppression
from experiments.models.fields import to_micros

CLICK, OPEN, UNSUBSCRIBE = "email_click", "email_open", "email_unsubscribe"
_GOALS = {CLICK: "Email click", OPEN: "Email open", UNSUBSCRIBE: "Email unsubscribe"}
_FLAGS = {CLICK: "clicked", OPEN: "opened", UNSUBSCRIBE: "unsubscribed"}

# A scanner fetches links as the mail arrives, or several of them at once.
TOO_SOON = timedelta(seconds=10)
BURST = timedelta(seconds=1)
SETTLED = timedelta(seconds=3)
BATCH = 500


def define_goals(project: Project, by: str) -> None:
    for key, name in _GOALS.items():
        if not project.goals.filter(key=key).exists():
            lower = key == UNSUBSCRIBE
            lifecycle.save_goal(
                project, by=by, key=key, name=name, server_only=True, lower_is_better=lower
            )


def record(recipient: Recipient, goal: str, time: datetime) -> None:
    """Count a goal once for a recipient."""
    flag = _FLAGS[goal]
    if getattr(recipient, flag) or recipient.is_erased:
        return
    project_id, visitor = recipient.campaign.experiment.project_id, recipient.visitor
    with transaction.atomic():
        Recipient.objects.filter(pk=recipient.pk).update(**{flag: True})
        store.add_events([store.EventRow(project_id, visitor, goal, to_micros(time), visitor)])


@transaction.atomic
def unsubscribe(recipient: Recipient) -> None:
    project_id, reason = recipient.campaign.experiment.project_id, Suppression.Reason.UNSUBSCRIBED
    suppressions.suppress(project_id, recipient.digest, recipient.address, reason)
    record(recipient, UNSUBSCRIBE, timezone.now())


def is_robot(user_agent: str, time: datetime, sent_at: datetime | None) -> bool:
    """What one request shows by itself."""
    return not user_agent or is_bot(user_agent) or bool(sent_at and time < sent_at + TOO_SOON)


def note_hit(recipient: Recipient, link: str, time: datetime, *, robot: bool) -> None:
    """Keep a request for a link until `settle_clicks` can see what came with it."""
    if not (recipient.clicked or recipient.is_erased):
        Hit.objects.bulk_create(
            [Hit(recipient=recipient, link=link, robot=robot, time=time)],
            update_conflicts=True,
            unique_fields=["recipient", "link", "robot"],
            update_fields=["time", "stored_at"],
        )


def settle_clicks() -> None:
    """Periodic. Judge the hits of each recipient who has been quiet for a moment."""
    before = timezone.now() - SETTLED
    latest = Hit.objects.values("recipient").annotate(last=Max("stored_at"))
    quiet = list(latest.filter(last__lte=before).values_list("recipient", flat=True)[:BATCH])
    if not quiet:
        return
    with transaction.atomic():
        hits = Hit.objects.filter(recipient__in=quiet, stored_at__lte=before)
        known = hits.select_related("recipient__campaign__experiment").order_by("recipient", "time")
        for recipient, group in groupby(known, key=lambda hit: hit.recipient):
            _judge(recipient, list(group))
        hits.delete()


def _judge(recipient: Recipient, hits: list[Hit]) -> None:
    clicks = [hit for hit in hits if hit.link != links.UNSUBSCRIBE]
    human = [hit for hit in clicks if not hit.robot and not _in_burst(hit, hits)]
    if human:
        record(recipient, CLICK, human[0].time)
        record(recipient, OPEN, human[0].time)  # Even with images turned off.
    if len(human) < len(clicks):
        Recipient.objects.filter(pk=recipient.pk).update(scanned=True)


def _in_burst(hit: Hit, hits: list[Hit]) -> bool:
    """A check of the very link that a person clicks is no burst: the click still counts."""
    return any(other.link != hit.link and abs(other.time - hit.time) <= BURST for other in hits)
