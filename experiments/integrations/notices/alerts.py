"""Emails to a project's members, through the operator's mail server."""

import logging
import smtplib
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.urls import reverse
from django.utils import timezone

from accounts.models import Membership, Project, Role
from experiments.integrations import background
from experiments.models.webhook import Alert

RETRY = timedelta(minutes=5)
GIVE_UP = timedelta(days=2)

logger = logging.getLogger(__name__)


def queue(project: Project, subject: str, text: str, path: str, role: Role = Role.VIEWER) -> None:
    """Owe an email to each member who has `role`. `path` is the page that tells more."""
    if project.is_demo or not settings.SENDS_MAIL:
        return
    members = project.organisation.memberships.filter(user__is_active=True)
    settings_page = reverse("alerts", args=[project.pk])
    body = (
        f"{text}\n\n{settings.LIFTWISE_URL}{path}\n\n"
        f"You get this as a member of the project “{project}”. To turn these emails off:\n"
        f"{settings.LIFTWISE_URL}{settings_page}\n"
    )
    subject = " ".join(f"[Liftwise] {subject}".split())
    Alert.objects.bulk_create(
        Alert(project=project, membership=member, subject=subject, body=body)
        for member in members.exclude(mutes__project=project).select_related("user")
        if member.has_role(role) and not member.user.is_placeholder
    )


def set_wanted(project: Project, membership: Membership, wanted: bool) -> None:
    if wanted:
        project.mutes.filter(membership=membership).delete()
    else:
        project.mutes.get_or_create(membership=membership)
        Alert.objects.filter(project=project, membership=membership).delete()


def send_alerts() -> None:
    """Periodic."""
    due = Alert.objects.filter(due_at__lte=timezone.now())
    background.spread(send_due, due.values_list("project", flat=True).distinct())


def send_due(project_id: int) -> None:
    due = Alert.objects.filter(project=project_id, due_at__lte=timezone.now())
    for alert in due.select_related("membership__user").order_by("id")[:100]:
        if background.ending():
            return
        # Claimed before connecting, and deleted before sending: a crash cannot send it twice.
        if due.filter(pk=alert.pk).update(due_at=timezone.now() + RETRY):
            try:
                _send(alert)
            except OSError as error:
                logger.warning("An alert could not be mailed: %s", type(error).__name__)
                Alert.objects.filter(created_at__lt=timezone.now() - GIVE_UP).delete()


def _send(alert: Alert) -> None:
    with mail.get_connection() as connection:
        if not Alert.objects.filter(pk=alert.pk).delete()[0]:
            return
        to, headers = [alert.membership.user.email], {"Auto-Submitted": "auto-generated"}
        try:
            mail.EmailMessage(
                alert.subject, alert.body, None, to, [], connection, [], headers
            ).send()
        except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused):
            alert.due_at = timezone.now() + RETRY  # The server said no, so it was not sent.
            alert.save()
            raise
