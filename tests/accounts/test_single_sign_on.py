"""OpenID Connect, against a provider that runs on this machine."""

import re
import socket

import httpx
import pytest
from django.urls import reverse
from oidc_provider_mock import run_server_in_thread

from accounts import teams
from accounts.models import User
from tests.accounts.helpers import add_authenticator, is_signed_in, link_in, settings_from

pytestmark = pytest.mark.django_db
LOGIN = "/accounts/oidc/sso/login/"


def use_provider(settings, issuer):
    settings.SOCIALACCOUNT_PROVIDERS = settings_from(
        LIFTWISE_OIDC_ISSUER=issuer,
        LIFTWISE_OIDC_CLIENT_ID="liftwise",
        LIFTWISE_OIDC_CLIENT_SECRET="s",
        LIFTWISE_OIDC_NAME="Acme ID",
    )["SOCIALACCOUNT_PROVIDERS"]


@pytest.fixture(scope="module")
def issuer():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def arrive(client, settings, issuer):
    """Signs in at the provider as `email`, and comes back."""
    use_provider(settings, issuer)

    def go(email, *, verified=True, destination="/"):
        with httpx.Client(trust_env=False) as provider:
            provider.put(f"{issuer}/users/1", json={"email": email, "email_verified": verified})
            there = client.post(LOGIN, {"next": destination}).url
            back = provider.post(there, data={"sub": "1"}).headers["Location"]
        return client.get(back)

    return go


def test_the_sign_in_page_offers_the_provider(client, arrive):
    assert "Acme ID" in client.get(reverse("account_login")).text


def test_a_member_signs_in_through_the_provider(client, ada, arrive):
    arrive("Ada@example.com")
    assert client.session["_auth_user_id"] == str(ada.pk)


def test_an_address_that_the_provider_has_not_verified_opens_no_account(client, ada, arrive):
    arrive(ada.email, verified=False)
    assert not is_signed_in(client)


def test_the_second_factor_is_still_asked(client, ada, arrive):
    add_authenticator(ada)
    assert arrive(ada.email).url == reverse("mfa_authenticate")
    assert not is_signed_in(client)


@pytest.mark.parametrize("is_open", [False, True])
def test_a_stranger_gets_an_account_only_while_sign_up_is_open(client, arrive, settings, is_open):
    settings.ACCOUNT_SIGNUP_ENABLED = is_open
    arrive("new@example.com")
    assert User.objects.exists() == is_signed_in(client) == is_open


def test_an_invited_person_joins_with_no_password(client, owner, project, arrive, mail, settings):
    teams.invite(owner.memberships.get(), "new@example.com", "viewer")
    path = link_in(mail[0]).removeprefix(settings.LIFTWISE_URL)
    client.post(arrive("new@example.com", destination=path).url)
    assert list(User.objects.get(email="new@example.com").projects()) == [project]


def test_someone_with_no_password_confirms_by_mail_before_setting_up_two_factor(
    client, arrive, mail
):
    User.objects.create_user("sso@example.com")
    arrive("sso@example.com")
    asking = client.get(reverse("mfa_activate_totp")).url
    confirming = client.post(asking, {"recipient": "sso@example.com"}).url
    code = re.search(r"^[A-Z0-9-]{6,}$", mail[0].body, re.MULTILINE)[0]
    client.post(confirming, {"code": code})
    assert client.get(reverse("mfa_activate_totp")).status_code == 200


def test_a_provider_that_is_down_is_reported(client, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        use_provider(settings, f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        page = client.post(LOGIN, follow=True)
    assert page.status_code < 500
    assert "did not work" in page.text
