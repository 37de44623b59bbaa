"""Where Liftwise departs from django-allauth's defaults."""

import base64
import logging
import secrets
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse

from accounts import encryption
from accounts.links import absolute_url
from accounts.models import Invitation

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.SENDS_MAIL:
            return  # The console backend would put sign-in links in the log.
        site = {"name": "Liftwise", "domain": settings.LIFTWISE_URL}
        try:
            super().send_mail(template_prefix, email, {**context, "current_site": site})
        except OSError as error:
            logger.error("Mail could not be sent: %s", error)
            messages.error(self.request, "The mail could not be sent. Try again in a few minutes.")

    def send_account_already_exists_mail(self, email: str) -> None:
        context = {"password_reset_url": absolute_url("account_reset_password")}
        self.send_mail("account/email/account_already_exists", email, context)

    def get_reset_password_from_key_url(self, key: str) -> str:
        return absolute_url("account_reset_password_from_key", *key.split("-", 1))

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return absolute_url("account_confirm_email", emailconfirmation.key)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("accounts:profile")

    def get_client_ip(self, request: HttpRequest) -> str:
        try:
            return str(super().get_client_ip(request))
        except ImproperlyConfigured:  # The request came through fewer proxies than configured.
            return str(request.META["REMOTE_ADDR"])


class TwoFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return encryption.decrypt(encrypted_text)
        except encryption.LostSecretError:
            logger.error(
                "A second factor was stored under another LIFTWISE_SECRET_KEY. "
                "Reset it with: liftwise link EMAIL --reset-two-factor"
            )
            return base64.b32encode(secrets.token_bytes(20)).decode()  # No known code fits it.


class SingleSignOnAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        if not sociallogin.is_existing and not _verified_emails(sociallogin):
            messages.error(request, "Your identity provider has not verified your email address.")
            raise ImmediateHttpResponse(redirect("account_login"))

    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        invitations = Invitation.objects.pending().filter(email__in=_verified_emails(sociallogin))
        return settings.ACCOUNT_SIGNUP_ENABLED or invitations.exists()


def _verified_emails(sociallogin: Any) -> list[str]:
    return [address.email.lower() for address in sociallogin.email_addresses if address.verified]
