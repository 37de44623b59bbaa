"""Delivering webhooks at least once, with the specification's schedule of retries."""

import random
import time
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus

import standardwebhooks
from django.db import transaction
from django.db.models import Min, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from accounts import encryption
from accounts.models import Role
from experiments.integrations import background, network
from experiments.integrations.notices import alerts
from experiments.models.webhook import Delivery, Webhook

HOUR = 3_600
DELAYS = (5, 300, 1_800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
TIMEOUT_SECONDS = 15
TURN_SECONDS = 5
REST_SECONDS = 5
CLAIM = timedelta(minutes=2)
OLD_SECRET_SIGNS = timedelta(days=1)
KEPT = timedelta(days=30)

Status = Delivery.Status


def send_webhooks() -> None:
    """Periodic. A project gets one thread, so its dead endpoints delay no other project."""
    projects = _due().values("webhook__project").annotate(since=Min("due_at")).order_by("since")
    background.spread(deliver_due, projects.values_list("webhook__project", flat=True))


def prune_deliveries() -> None:
    """Periodic."""
    old = Delivery.objects.filter(created_at__lt=timezone.now() - KEPT)
    Delivery.objects.filter(pk__in=old.values("pk")[:10_000]).delete()


def deliver_due(project_id: int) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline and not background.ending():
        mine = _due().filter(webhook__project=project_id).select_related("webhook")
        delivery = mine.order_by("attempts", "id").first()
        if delivery is None:
            return
        # If this process dies, the claim runs out and another tries.
        unclaimed = Delivery.objects.filter(pk=delivery.pk, due_at=delivery.due_at)
        if unclaimed.update(due_at=timezone.now() + CLAIM):
            _attempt(delivery)


def _due() -> QuerySet[Delivery]:
    now = timezone.now()
    return Delivery.objects.filter(
        due_at__lte=now, webhook__enabled=True, webhook__rests_until__lte=now
    )


def _attempt(delivery: Delivery) -> None:
    try:
        url, body = delivery.webhook.url, delivery.body.encode()
        answer = network.request("POST", url, TIMEOUT_SECONDS, body, _headers(delivery))
    except encryption.LostSecretError:
        _fail(delivery, "The secret was stored under another LIFTWISE_SECRET_KEY. Rotate it.")
    except OSError as error:
        _fail(delivery, str(error))
    else:
        result = f"HTTP {answer.status}"
        if 200 <= answer.status < 300:
            _store(delivery, Status.DELIVERED, result)
        elif 300 <= answer.status < 400:
            _fail(delivery, f"{result}. Redirects are not followed: give the final URL.")
        elif answer.status == HTTPStatus.GONE:
            _store(delivery, Status.FAILED, result)
            _turn_off(delivery.webhook, "It answered 410 Gone.")
        else:
            _fail(delivery, result, _retry_after(answer))


def _headers(delivery: Delivery) -> dict[str, str]:
    webhook, now = delivery.webhook, timezone.now()
    keys = [encryption.decrypt(webhook.secret)]
    if webhook.rotated_at and now < webhook.rotated_at + OLD_SECRET_SIGNS:
        with suppress(encryption.LostSecretError):
            keys.append(encryption.decrypt(webhook.old_secret))
    signers = map(standardwebhooks.Webhook, keys)
    return {
        "Content-Type": "application/json",
        "webhook-id": delivery.key,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(s.sign(delivery.key, now, delivery.body) for s in signers),
    }


def _retry_after(answer: network.Answer) -> float:
    text = answer.headers.get("Retry-After", "").strip()[:40]
    seconds = int(text) if text.isdecimal() else (parse_http_date_safe(text) or 0) - time.time()
    return min(seconds, DELAYS[-1])


def _fail(delivery: Delivery, result: str, asked_wait: float = 0) -> None:
    webhook = delivery.webhook
    rest = timedelta(seconds=max(asked_wait, REST_SECONDS))
    Webhook.objects.filter(pk=webhook.pk).update(rests_until=timezone.now() + rest)
    if delivery.attempts < len(DELAYS):
        delay = max(asked_wait, DELAYS[delivery.attempts] * random.uniform(1, 1.1))
        _store(delivery, Status.PENDING, result, timedelta(seconds=delay))
        return
    _store(delivery, Status.FAILED, result)
    since = webhook.deliveries.filter(attempted_at__gte=delivery.created_at)
    if not since.filter(status=Status.DELIVERED).exists():
        _turn_off(webhook, "Nothing could be delivered to it for three days.")


def _store(delivery: Delivery, status: str, result: str, delay: timedelta | None = None) -> None:
    now = timezone.now()
    Delivery.objects.filter(pk=delivery.pk).update(
        status=status,
        result=result,
        attempts=delivery.attempts + 1,
        attempted_at=now,
        due_at=now + delay if delay else None,
    )


@transaction.atomic
def _turn_off(webhook: Webhook, problem: str) -> None:
    if Webhook.objects.filter(pk=webhook.pk, enabled=True).update(enabled=False, problem=problem):
        page = reverse("webhook", args=[webhook.project_id, webhook.pk])
        subject = f"The webhook to {webhook} was turned off"
        alerts.queue(webhook.project, subject, problem, page, Role.ADMIN)
