"""Adding and changing a project's webhooks."""

import base64
import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts import encryption
from accounts.models import AuditEntry, Project
from experiments.integrations import network
from experiments.integrations.webhooks import payloads
from experiments.lifecycle import StateError
from experiments.lifecycle.rules import assign, check_fields, require
from experiments.lifecycle.transaction import changing_project
from experiments.models.webhook import Delivery, Webhook, all_events

MAX_WEBHOOKS = 10
FIELDS = ("url", "format", "events", "enabled")


def save(project: Project, webhook: Webhook | None = None, *, by: str, **fields: Any) -> Webhook:
    """Add a webhook, or change `webhook`."""
    with changing_project(project):
        adding = webhook is None
        if webhook is None:
            if project.webhooks.count() >= MAX_WEBHOOKS:
                raise StateError(f"A project has at most {MAX_WEBHOOKS} webhooks.")
            webhook = Webhook(project=project, secret=_new_secret())
        else:
            webhook = project.webhooks.get(pk=webhook.pk)
        assign(webhook, fields, FIELDS)
        _check(webhook)
        if webhook.enabled:
            webhook.problem, webhook.rests_until = "", timezone.now()
        webhook.save()
        _audit(webhook, by, "added" if adding else "changed")
        return webhook


@transaction.atomic
def delete(webhook: Webhook, *, by: str) -> None:
    _audit(webhook, by, "deleted")
    webhook.delete()


@transaction.atomic
def rotate_secret(webhook: Webhook, *, by: str) -> None:
    webhook.old_secret, webhook.secret = webhook.secret, _new_secret()
    webhook.rotated_at = timezone.now()
    webhook.save(update_fields=["secret", "old_secret", "rotated_at"])
    _audit(webhook, by, "rotated the secret of")


def secret_of(webhook: Webhook) -> str | None:
    """None if the install's secret key has changed since it was made."""
    try:
        return encryption.decrypt(webhook.secret)
    except encryption.LostSecretError:
        return None


@transaction.atomic
def send_test(webhook: Webhook) -> Delivery:
    _wake(webhook)
    return webhook.deliveries.create(event=payloads.TEST, body=payloads.for_test(webhook))


@transaction.atomic
def resend(delivery: Delivery) -> None:
    """Start the attempts afresh, under the same id."""
    _wake(delivery.webhook)
    delivery.status, delivery.attempts, delivery.due_at = Delivery.Status.PENDING, 0, timezone.now()
    delivery.save(update_fields=["status", "attempts", "due_at"])


def _wake(webhook: Webhook) -> None:
    if not Webhook.objects.filter(pk=webhook.pk, enabled=True).update(rests_until=timezone.now()):
        raise StateError("This webhook is off. Turn it on first.")


def _check(webhook: Webhook) -> None:
    check_fields(webhook)
    require(not webhook.project.is_demo, "url", "The demo project sends no webhooks.")
    require(
        webhook.events and all(event in all_events() for event in webhook.events),
        "events",
        f"Choose at least one of {', '.join(all_events())}.",
    )
    try:
        network.check_host(*network.locate(webhook.url))
    except ValueError as error:
        raise ValidationError({"url": f"This URL cannot be used: {error}."}) from None
    except network.PrivateHostError as error:
        raise ValidationError({"url": str(error)}) from None


def _new_secret() -> str:
    return encryption.encrypt(f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}")


def _audit(webhook: Webhook, by: str, verb: str) -> None:
    AuditEntry.record(webhook.project, by, f"{verb} the webhook to {webhook}")
