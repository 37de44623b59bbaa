"""The endpoint that an SNS topic is subscribed to."""

from contextlib import suppress

import msgspec
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.access import token_view
from accounts.models.project import KEY_STEM_LENGTH
from experiments.delivery.refusal import Refusal
from experiments.integrations.ses import events, sns
from experiments.integrations.ses.shapes import Report
from experiments.models.campaign import Mailer

MAX_BYTES = 1_000_000


@token_view
@csrf_exempt
@require_POST
def receive(request: HttpRequest, public_key: str) -> HttpResponse:
    # Any key that the project has had will do, or a rotation would lose bounces and complaints.
    mailers = Mailer.objects.alias(stem=Left("project__public_key", KEY_STEM_LENGTH))
    mailer = mailers.filter(stem=public_key[:KEY_STEM_LENGTH]).first()
    if mailer is None:
        return _refusal(404, "No project takes SES events here.")
    body = request.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        return _refusal(413, f"The body can be at most {MAX_BYTES:,} bytes.")
    try:
        envelope = msgspec.json.decode(body, type=sns.Envelope)
    except (ValueError, RecursionError) as error:
        return _refusal(400, f"This is no SNS message: {error}. Turn raw message delivery off.")
    try:
        sns.verify(envelope, mailer.topic)
        _handle(mailer, envelope)
    except sns.ForgedError as error:
        return _refusal(403, str(error))
    except (OSError, events.TooEarlyError):
        return _refusal(503, "This cannot be handled just now. Send it again.")
    return JsonResponse({})


def _handle(mailer: Mailer, envelope: sns.Envelope) -> None:
    if envelope.Type == "SubscriptionConfirmation":
        sns.confirm(envelope)
    elif envelope.Type == "Notification":
        # SES also publishes other things, such as a line of text to try the topic out.
        with suppress(msgspec.DecodeError, RecursionError):
            events.apply(mailer, msgspec.json.decode(envelope.Message, type=Report))
    confirmed = envelope.Type != "UnsubscribeConfirmation"
    if confirmed != mailer.topic_confirmed:
        Mailer.objects.filter(pk=mailer.pk, topic=mailer.topic).update(topic_confirmed=confirmed)


def _refusal(status: int, message: str) -> HttpResponse:
    return JsonResponse(Refusal(status, None, message).body(), status=status)
