"""Every view declares who may use it. A test walks all URLs and holds each to its rule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, resolve_url
from django.utils import timezone
from django.utils.cache import patch_cache_control

from accounts.models import Membership, Project, Role, User

View = Callable[..., HttpResponseBase]
Marked = TypeVar("Marked")


class UserRequest(HttpRequest):
    user: User


class MemberRequest(UserRequest):
    membership: Membership


class ProjectRequest(MemberRequest):
    project: Project


@dataclass(frozen=True)
class Rule:
    kind: Literal["public", "token", "api", "signed_in", "organisation", "project"]
    read: Role = Role.VIEWER
    write: Role = Role.VIEWER

    def role_for(self, method: str | None) -> Role:
        return self.read if method in ("GET", "HEAD", "OPTIONS") else self.write


def rule_of(view: object) -> Rule | None:
    """The rule of a URL's callback, be it a function or a class's `as_view()`."""
    owner = getattr(view, "cls", None) or getattr(view, "view_class", None)
    return getattr(view, "access_rule", None) or getattr(owner, "access_rule", None)


def public_view(view: Marked) -> Marked:
    """Open to anyone, so it shows nothing of any tenant."""
    return _declare(view, Rule("public"))


def token_view(view: Marked) -> Marked:
    """The view itself checks a signature or a secret in the request."""
    return _declare(view, Rule("token"))


def api_view(view: Marked) -> Marked:
    """The view itself checks a secret key, which selects the project. Subclasses inherit it."""
    return _declare(view, Rule("api"))


def signed_in_view(view: View) -> View:
    """Open to anyone who is signed in."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated and "HX-Request" in request.headers:
            # htmx would follow a redirect and put the sign-in page inside a fragment.
            return HttpResponse(status=401, headers={"HX-Redirect": resolve_url("account_login")})
        response = login_required(view)(request, **kwargs)
        patch_cache_control(response, private=True)
        return response

    return _declare(guarded, Rule("signed_in"))


def organisation_view(role: Role, *, write: Role | None = None) -> Callable[[View], View]:
    """For `/o/<int:organisation_id>/...`: calls `view(request, organisation, **kwargs)`."""
    rule = Rule("organisation", role, write or role)

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: MemberRequest, organisation_id: int, **kwargs: Any) -> Any:
            _admit(request, organisation_id, rule)
            return view(request, request.membership.organisation, **kwargs)

        return _declare(signed_in_view(guarded), rule)

    return decorate


def project_view(role: Role, *, write: Role | None = None) -> Callable[[View], View]:
    """For `/p/<int:project_id>/...`: calls `view(request, project, **kwargs)`.

    `role` is the least role that may use the view; `write` raises it for POST and the like.
    """
    rule = Rule("project", role, write or role)

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: ProjectRequest, project_id: int, **kwargs: Any) -> Any:
            project = get_object_or_404(request.user.projects(), pk=project_id)
            _admit(request, project.organisation_id, rule)
            request.project = project
            with timezone.override(project.time_zone):
                response = view(request, project, **kwargs)
                # A TemplateResponse would otherwise render after the zone is put back.
                return response.render() if hasattr(response, "render") else response

        return _declare(signed_in_view(guarded), rule)

    return decorate


def _admit(request: MemberRequest, organisation_id: int, rule: Rule) -> None:
    memberships = request.user.memberships.select_related("organisation")
    request.membership = get_object_or_404(memberships, organisation__id=organisation_id)
    needed = rule.role_for(request.method)
    if not request.membership.has_role(needed):
        raise PermissionDenied(
            f"This needs the {needed} role, and yours is {request.membership.role}."
        )


def _declare(view: Marked, rule: Rule) -> Marked:
    cast(Any, view).access_rule = rule
    return view
