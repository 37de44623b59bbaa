"""Links that leave the browser. They are built on LIFTWISE_URL, never on a request's Host."""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.urls import reverse

from accounts.models import User


def absolute_url(name: str, *args: object) -> str:
    return f"{settings.LIFTWISE_URL}{reverse(name, args=args)}"


def password_link(user: User) -> str:
    """A one-time link at which `user` chooses a password. Their second factor still applies."""
    token = default_token_generator.make_token(user)
    return absolute_url("account_reset_password_from_key", user_pk_to_url_str(user), token)
