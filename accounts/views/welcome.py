"""The first operator's way in, and everyone's own account."""

from allauth.mfa.utils import is_mfa_enabled
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_safe

from accounts import onboarding
from accounts.access import UserRequest, signed_in_view, token_view
from accounts.forms import FirstOperatorForm
from accounts.models import User
from accounts.views.refusals import posted


@token_view
@require_GET
def first_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if operator := onboarding.admit_first_operator(token):
        login(request, operator)
    if request.user.is_authenticated:
        return redirect("/")
    return render(request, "accounts/link_spent.html", status=404)


@signed_in_view
def finish_account(request: UserRequest) -> HttpResponse:
    if not request.user.is_placeholder:
        return redirect("accounts:profile")
    operator = User.objects.get(pk=request.user.pk)
    form = FirstOperatorForm(posted(request), instance=operator, initial={"email": ""})
    if form.is_valid():
        onboarding.name_first_operator(operator, form.cleaned_data["new_password"])
        request.user.refresh_from_db()
        update_session_auth_hash(request, request.user)
        messages.success(request, f"From now on, sign in as {operator.email}.")
        return redirect("/")
    return render(request, "accounts/finish_account.html", {"form": form})


@signed_in_view
@require_safe
def profile(request: UserRequest) -> HttpResponse:
    if request.user.is_placeholder:
        return redirect("accounts:finish_account")
    context = {
        "two_factor": is_mfa_enabled(request.user),
        "memberships": request.user.memberships.select_related("organisation"),
        "may_start": onboarding.may_start_organisation(request.user),
    }
    return render(request, "accounts/profile.html", context)
