"""Applying what SES reports. Each step only moves forward, so repeats and order do not matter."""

import re
import zlib

from django.conf import settings
from django.db import transaction

from experiments.integrations.email import addresses, links, suppressions, tracking
from experiments.integrations.email.composing import RECIPIENT_HEADER
from experiments.integrations.ses.shapes import Engagement, Mail, Report
from experiments.models.campaign import Mailer, Recipient, Suppression

Status, Reason = Recipient.Status, Suppression.Reason
_ORDER = [
    *(Status.SENDING, Status.UNKNOWN, Status.EXPORTED, Status.SENT),
    *(Status.DELIVERED, Status.BOUNCED, Status.COMPLAINED),
]
_STATUSES = {
    "Send": Status.SENT,
    "DeliveryDelay": Status.SENT,
    "Delivery": Status.DELIVERED,
    "Bounce": Status.BOUNCED,
    "Reject": Status.BOUNCED,
    "Rendering Failure": Status.BOUNCED,
    "Complaint": Status.COMPLAINED,
}


class TooEarlyError(Exception):
    """It may be about a message whose id is not stored yet."""


def apply(mailer: Mailer, report: Report) -> None:
    if report.complaint and report.complaint.complaint_feedback_type == "not-spam":
        return
    _suppress(mailer, report)
    if (recipient := _recipient(mailer, report.mail)) is None:
        return
    with transaction.atomic():
        if status := _STATUSES.get(report.kind):
            earlier = Recipient.objects.filter(status__in=_ORDER[: _ORDER.index(status)])
            earlier.filter(pk=recipient.pk).update(status=status, detail=_detail(report))
        if report.open:
            tracking.record(recipient, tracking.OPEN, report.open.timestamp)
        if report.click:
            _click(recipient, report.click, report.mail)
        if _unsubscribes(report):
            tracking.unsubscribe(recipient)


def _suppress(mailer: Mailer, report: Report) -> None:
    """Whichever of the sender's mail it was about, a campaign's or not."""
    if report.bounce and report.bounce.bounce_type == "Permanent":
        reason, listed = Reason.BOUNCED, [a.email_address for a in report.bounce.bounced_recipients]
    elif report.complaint:
        reason = Reason.COMPLAINED
        listed = [each.email_address for each in report.complaint.complained_recipients]
    elif _unsubscribes(report):
        reason, listed = Reason.UNSUBSCRIBED, report.mail.destination
    else:
        return
    for address in filter(None, map(addresses.parse, listed)):
        suppressions.suppress(mailer.pk, addresses.digest(mailer, address), address, reason)


def _unsubscribes(report: Report) -> bool:
    return bool(report.subscription and report.subscription.new_topic_preferences.unsubscribe_all)


def _recipient(mailer: Mailer, mail: Mail) -> Recipient | None:
    """By the message's tag or header. A notification may have neither, but has SES's own id."""
    recipients = Recipient.objects.filter(campaign__experiment__project=mailer.pk)
    recipients = recipients.select_related("campaign__experiment")
    marks = [h.value for h in mail.headers if h.name.lower() == RECIPIENT_HEADER.lower()]
    for visitor in (*mail.tags.get(links.PARAMETER, ()), *marks):
        if re.fullmatch(links.VISITOR, visitor):
            return recipients.filter(visitor=visitor).first()
    listed = filter(None, map(addresses.parse, mail.destination[:50]))
    candidates = list(recipients.filter(digest__in=[addresses.digest(mailer, a) for a in listed]))
    found = next((each for each in candidates if each.ses_id == mail.message_id != ""), None)
    if found is None and any(each.status == Status.SENDING for each in candidates):
        raise TooEarlyError
    return found


def _detail(report: Report) -> str:
    """The server's own words are left out: they repeat the address, which may have been erased."""
    if report.bounce:
        return "A hard bounce." if report.bounce.bounce_type == "Permanent" else "A soft bounce."
    return f"SES: {report.kind}." if _STATUSES[report.kind] == Status.BOUNCED else ""


def _click(recipient: Recipient, click: Engagement, mail: Mail) -> None:
    if click.link.startswith(f"{settings.LIFTWISE_URL}/e/"):
        return  # SES has wrapped one of our own links, which sees the click for itself.
    robot = tracking.is_robot(click.user_agent, click.timestamp, mail.timestamp)
    link = f"ses-{zlib.crc32(click.link.encode()):x}"
    tracking.note_hit(recipient, link, click.timestamp, robot=robot)
