import os
import re
import runpy
import time
from unittest import mock

from allauth.mfa.totp.internal import auth as totp
from django.urls import reverse

from accounts import settings
from tests.support.install import PASSWORD


def sign_in(client, email, password=PASSWORD, **extra):
    return client.post(reverse("account_login"), {"login": email, "password": password}, **extra)


def is_signed_in(client):
    return "_auth_user_id" in client.session


def link_in(message):
    return re.search(r"http://\S+/\S+", message.body)[0]


def choose_password(client, link, password):
    form = client.get(link).url
    return client.post(form, {"password1": password, "password2": password})


def add_authenticator(user):
    secret = totp.generate_totp_secret()
    totp.TOTP.activate(user, secret)
    return secret


def code_for(secret):
    return totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))


def settings_from(**environment):
    with mock.patch.dict(os.environ, environment):
        return runpy.run_path(settings.__file__)
