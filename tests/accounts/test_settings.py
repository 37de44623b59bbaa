import socket
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.accounts.helpers import settings_from
from tests.support.install import clean_environment


def test_sign_in_and_its_limits_work_while_redis_is_down(tmp_path):
    code = """
from liftwise.schema import migrate
migrate()
from django.test import Client
from accounts.models import User
User.objects.create_user("a@b.co", "right")
def attempt(email, password):
    client = Client(HTTP_HOST="localhost")
    return client.post("/accounts/login/", {"login": email, "password": password}).text
assert attempt("a@b.co", "right") == ""
assert "Too many" in [attempt("a@b.co", "wrong") for _ in range(6)][-1]
"""
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"redis://127.0.0.1:{not_listening.getsockname()[1]}"
        environment = clean_environment(LIFTWISE_DATA_DIR=tmp_path, REDIS_URL=url)
        command = [sys.executable, "-c", code]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("LIFTWISE_SIGNUP", "open", "needs EMAIL_URL"),
        ("LIFTWISE_SIGNUP", "yes", "open or closed"),
        ("LIFTWISE_PROXIES", "nginx", "number of proxies"),
        ("LIFTWISE_OIDC_ISSUER", "https://id.example.com", "LIFTWISE_OIDC_CLIENT_ID"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_start(name, value, cause):
    with pytest.raises(ImproperlyConfigured, match=cause):
        settings_from(**{name: value})


def test_a_forwarded_scheme_is_trusted_only_behind_a_proxy():
    assert settings_from(LIFTWISE_PROXIES="")["SECURE_PROXY_SSL_HEADER"] is None
    assert settings_from(LIFTWISE_PROXIES="1")["SECURE_PROXY_SSL_HEADER"]
