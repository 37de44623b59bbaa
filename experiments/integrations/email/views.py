"""What the links in a message lead to."""

import base64

from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import render
from django.utils import timezone
from django.utils.encoding import iri_to_uri
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from accounts.access import public_view, token_view
from experiments.integrations.email import composing, links, tracking
from experiments.models.campaign import Message, Recipient

_PIXEL = base64.b64decode(composing.BLANK_PIXEL.partition(",")[2])


@token_view
@csrf_exempt  # RFC 8058: the request carries no cookie. The signature stands in for one.
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def follow(request: HttpRequest, token: str) -> HttpResponse:
    if (verified := links.verify(token)) is None:
        return _page(request, "invalid", status=404)
    recipient, action = verified
    if action == links.UNSUBSCRIBE:
        return _unsubscribe(request, recipient)
    if request.method == "POST":
        return HttpResponseNotAllowed(["GET", "HEAD"])
    if action != links.OPEN:
        return _click(request, recipient, action)
    if request.method == "GET":
        tracking.record(recipient, tracking.OPEN, timezone.now())
    return HttpResponse(_PIXEL, content_type="image/gif")


@public_view
@csrf_exempt
def test_link(request: HttpRequest) -> HttpResponse:
    return _page(request, "test")


def _click(request: HttpRequest, recipient: Recipient, action: str) -> HttpResponse:
    position, index = map(int, action.split("-"))
    experiment = recipient.campaign.experiment
    messages = Message.objects.filter(variant__experiment=experiment, variant__position=position)
    sources = (messages.values_list("links", flat=True).first() or [])[index : index + 1]
    if not (url := sources and links.target(sources[0], composing.own_values(recipient))):
        return _page(request, "invalid", status=404)
    robot = _is_robot(request, recipient)
    tracking.note_hit(recipient, action, timezone.now(), robot=robot)
    # An id can be linked once, so a scanner that ran the snippet would take the person's place.
    if not robot and links.is_own_site(experiment.project, url):
        url = links.with_recipient(url, recipient.visitor)
    return HttpResponse(status=302, headers={"Location": iri_to_uri(url)})


def _unsubscribe(request: HttpRequest, recipient: Recipient) -> HttpResponse:
    """Only a POST unsubscribes, since scanners fetch every link. It must not redirect."""
    campaign = recipient.campaign
    sender = campaign.from_name or campaign.from_address or campaign.experiment.project.name
    if request.method == "POST":
        tracking.unsubscribe(recipient)
        return _page(request, "unsubscribed", sender)
    tracking.note_hit(recipient, links.UNSUBSCRIBE, timezone.now(), robot=False)
    return _page(request, "unsubscribed" if recipient.unsubscribed else "ask", sender)


def _is_robot(request: HttpRequest, recipient: Recipient) -> bool:
    headers = request.headers
    prefetch = "prefetch" in headers.get("Sec-Purpose", "") + headers.get("Purpose", "")
    by_itself = tracking.is_robot(headers.get("User-Agent", ""), timezone.now(), recipient.sent_at)
    return request.method == "HEAD" or prefetch or by_itself


def _page(request: HttpRequest, state: str, sender: str = "", status: int = 200) -> HttpResponse:
    return render(request, "campaigns/link.html", {"state": state, "sender": sender}, status=status)
