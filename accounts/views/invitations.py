from allauth.account.utils import perform_login
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from accounts import teams
from accounts.access import token_view
from accounts.forms import PasswordForm
from accounts.models import Invitation, User
from accounts.views.refusals import posted, refusal_as_message, refusal_on


@token_view
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """The link joins an account to a team. It never signs in to an account that exists."""
    invited = teams.find_invitation(token)
    if invited is None:
        return render(request, "accounts/invitation_spent.html", status=404)
    if isinstance(request.user, User):
        if request.method == "POST":
            with refusal_as_message(request):
                teams.accept(invited, request.user)
                return redirect(_welcome(request, invited))
    elif not User.objects.filter(email=invited.email).exists():
        return _sign_up(request, invited)
    return render(request, "accounts/invitation.html", {"invitation": invited})


def _sign_up(request: HttpRequest, invited: Invitation) -> HttpResponse:
    form = PasswordForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            user = teams.accept_as_new_user(invited, form.cleaned_data["password"])
            response: HttpResponse = perform_login(
                request, user, redirect_url=_welcome(request, invited)
            )
            return response
    return render(request, "accounts/invitation.html", {"invitation": invited, "form": form})


def _welcome(request: HttpRequest, invited: Invitation) -> str:
    messages.success(request, f"Welcome to {invited.organisation}.")
    project = invited.organisation.projects.first()
    return reverse("experiments", args=[project.pk]) if project else "/"
