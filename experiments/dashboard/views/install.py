"""Putting the tag on a site."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.project_changes import save_settings
from accounts.views.refusals import posted
from experiments.dashboard import samples
from experiments.dashboard.forms.fields import cards
from experiments.dashboard.views.base import show
from experiments.delivery.snippet import install_tag
from experiments.models import Signal
from experiments.models.changes import validate_page_url

CONSENT = {
    "no": ("No", "Visitors get a cookie, and take part, from their first page."),
    "yes": ("Yes", "Nothing is stored or sent until your banner grants it."),
}


class ConsentForm(forms.Form):
    consent = cards("Must visitors consent first?", CONSENT)


@project_view(Role.VIEWER, write=Role.ADMIN)
def install(request: ProjectRequest, project: Project) -> HttpResponse:
    current = "yes" if project.requires_consent else "no"
    form = ConsentForm(posted(request), initial={"consent": current})
    if form.is_valid():
        if form.has_changed():
            project.requires_consent = form.cleaned_data["consent"] == "yes"
            save_settings(project, ["requires_consent"], request.user.email)
        messages.success(request, "Saved. Your pages follow within a minute.")
        return redirect("install", project.pk)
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
        form=form,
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
