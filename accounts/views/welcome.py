"""The first operator's way in."""

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from accounts import onboarding
from accounts.access import token_view


@token_view
@require_GET
def first_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if operator := onboarding.admit_first_operator(token):
        login(request, operator)
    if request.user.is_authenticated:
        return redirect("/")
    return render(request, "accounts/link_spent.html", status=404)
