"""What a webhook is sent."""

import html
from datetime import datetime
from typing import Any

import msgspec
from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from experiments.models import Experiment, Notice
from experiments.models.webhook import Webhook

TEST = "webhook.test"


def event_of(notice: Notice) -> str:
    return f"experiment.{notice.kind}"


def report_url(experiment: Experiment) -> str:
    path = reverse("experiment", args=[experiment.project_id, experiment.key])
    return settings.LIFTWISE_URL + path


def for_notice(webhook: Webhook, notice: Notice) -> str:
    experiment, url = notice.experiment, report_url(notice.experiment)
    if webhook.format == Webhook.Format.SLACK:
        return _slack(f"<{url}|{_escaped(experiment.name)}>: {_escaped(notice.message)}")
    return _json(
        webhook,
        event_of(notice),
        notice.created_at,
        experiment={"key": experiment.key, "name": experiment.name, "url": url},
        message=notice.message,
        details=notice.data,
    )


def for_test(webhook: Webhook) -> str:
    message = f"This is a test from the Liftwise project “{webhook.project}”."
    if webhook.format == Webhook.Format.SLACK:
        return _slack(_escaped(message))
    return _json(webhook, TEST, timezone.now(), message=message)


def _json(webhook: Webhook, event: str, time: datetime, **data: Any) -> str:
    project = {"id": webhook.project_id, "name": webhook.project.name}
    payload = {"type": event, "timestamp": time, "data": {"project": project, **data}}
    return msgspec.json.encode(payload).decode()


def _slack(text: str) -> str:
    return msgspec.json.encode({"text": text}).decode()


def _escaped(text: str) -> str:
    """Slack's control characters are &, < and >: a name such as <!channel> must page nobody."""
    return html.escape(text, quote=False)
