"""Putting the tag on a site."""

from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.dashboard import samples
from experiments.dashboard.views.base import show
from experiments.delivery.snippet import install_tag
from experiments.models import Signal
from experiments.models.changes import validate_page_url


@project_view(Role.VIEWER)
@require_safe
def install(request: ProjectRequest, project: Project) -> HttpResponse:
    signals = {signal.kind: signal for signal in project.signals.filter(subject="")}
    seen, refused = signals.get(Signal.Kind.TAG), signals.get(Signal.Kind.ORIGIN)
    if refused and (not project.allowed_origins or refused.detail in project.allowed_origins):
        refused = None
    # The page asks again and again, and is redrawn only when there is news.
    state = f"{bool(seen)}-{refused.detail if refused else ''}"
    if request.GET.get("state") == state:
        return HttpResponse(status=204)
    asynchronous = install_tag(project.public_key, asynchronous=True)
    stub, loader = asynchronous.splitlines()
    return show(
        request,
        "_install_status" if "state" in request.GET else "install",
        state=state,
        seen=seen,
        refused=refused,
        plain=install_tag(project.public_key),
        asynchronous=asynchronous,
        stub=stub,
        loader=loader,
        ignore=ignore_links(seen.detail if seen else ""),
        samples=samples.quick_start(),
    )


def ignore_links(page: str) -> dict[str, str]:
    """Links to a page of the site that stop, and resume, the counting of whoever opens them."""
    try:
        validate_page_url(page)  # It may be a browser's word, and anyone can send that.
    except ValidationError:
        return {}
    parts = urlsplit(page)
    queries = {"on": "liftwise_ignore=1", "off": "liftwise_ignore=0"}
    return {name: parts._replace(query=query).geturl() for name, query in queries.items()}
