import socket

import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import CacheEntry, User
from tests.accounts.helpers import (
    PASSWORD,
    add_authenticator,
    choose_password,
    code_for,
    is_signed_in,
    link_in,
    sign_in,
)

pytestmark = pytest.mark.django_db


def test_the_case_of_an_address_does_not_matter(client, ada):
    sign_in(client, "Ada@Example.com")
    assert is_signed_in(client)


def test_a_deactivated_user_is_out_at_once(client, ada):
    sign_in(client, ada.email)
    User.objects.update(is_active=False)
    assert client.get(reverse("accounts:profile")).status_code == 302


def test_five_wrong_passwords_lock_the_account_from_any_address(client, ada):
    for attempt in range(5):
        sign_in(client, ada.email, "wrong", REMOTE_ADDR=f"192.0.2.{attempt}")
    assert "Too many failed" in sign_in(client, ada.email).text
    assert not is_signed_in(client)


def test_counting_attempts_stores_no_address(client, ada):
    sign_in(client, ada.email, "wrong", REMOTE_ADDR="192.0.2.7")
    keys = "".join(CacheEntry.objects.values_list("cache_key", flat=True))
    assert keys
    assert "192.0.2.7" not in keys


@pytest.mark.parametrize(("proxies", "admitted"), [(0, False), (1, True), (2, False)])
def test_a_forwarded_address_counts_only_behind_the_configured_proxies(
    client, ada, settings, proxies, admitted
):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    for n in range(10):
        sign_in(client, f"guess{n}@example.com", headers={"X-Forwarded-For": f"192.0.2.{n}"})
    sign_in(client, ada.email, headers={"X-Forwarded-For": "192.0.2.99"})
    assert is_signed_in(client) == admitted


def test_sign_in_does_not_lead_to_another_site(client, ada):
    data = {"login": ada.email, "password": PASSWORD, "next": "https://elsewhere.example/"}
    assert client.post(reverse("account_login"), data).url == "/"


def test_two_factor_is_set_up_with_a_code_and_then_required(client, ada):
    sign_in(client, ada.email)
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    secret = client.get(reverse("mfa_activate_totp")).context["form"].secret
    page = client.post(reverse("mfa_activate_totp"), {"code": code_for(secret)}, follow=True)
    recovery_code = page.context["unused_codes"][0]

    elsewhere = Client()
    assert sign_in(elsewhere, ada.email).url == reverse("mfa_authenticate")
    elsewhere.post(reverse("mfa_authenticate"), {"code": "wrong"})
    assert not is_signed_in(elsewhere)
    elsewhere.post(reverse("mfa_authenticate"), {"code": recovery_code})
    assert is_signed_in(elsewhere)


def test_an_authenticator_code_works_once(ada):
    code = code_for(add_authenticator(ada))
    clients = [Client(), Client()]
    for client in clients:
        sign_in(client, ada.email)
        client.post(reverse("mfa_authenticate"), {"code": code})
    assert [is_signed_in(client) for client in clients] == [True, False]


def test_a_reset_link_is_on_the_configured_host_and_works_once(client, ada, mail, settings):
    client.post(reverse("account_reset_password"), {"email": ada.email}, HTTP_HOST="localhost:81")
    link = link_in(mail[0])
    assert link.startswith(f"{settings.LIFTWISE_URL}/")
    choose_password(client, link, "another-pass-77")
    assert User.objects.get().check_password("another-pass-77")
    assert Client().get(link).context["token_fail"]


def test_a_reset_ends_other_sessions_and_keeps_the_second_factor(client, ada, mail):
    stolen = Client()
    stolen.force_login(ada)
    add_authenticator(ada)
    client.post(reverse("account_reset_password"), {"email": ada.email})
    assert choose_password(client, link_in(mail[0]), "another-pass-77").url == reverse(
        "mfa_authenticate"
    )
    assert not is_signed_in(client)
    assert stolen.get(reverse("accounts:profile")).status_code == 302


def test_a_reset_does_not_tell_who_has_an_account(client, ada, mail):
    answers = [
        client.post(reverse("account_reset_password"), {"email": email}).url
        for email in (ada.email, "nobody@example.com")
    ]
    assert answers[0] == answers[1]
    assert len(mail) == 1


def test_without_mail_no_reset_link_is_written_anywhere(client, ada, mailoutbox):
    assert "liftwise link" in client.get(reverse("account_reset_password")).text
    client.post(reverse("account_reset_password"), {"email": ada.email})
    assert not mailoutbox


def test_a_mail_server_that_is_down_is_reported(client, ada, mail, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        page = client.post(reverse("account_reset_password"), {"email": ada.email}, follow=True)
    assert "could not be sent" in page.text


def sign_up(client, email="new@example.com", password=PASSWORD):
    return client.post(reverse("account_signup"), {"email": email, "password1": password})


def test_sign_up_is_closed_by_default(client, mail):
    sign_up(client)
    assert not User.objects.exists()
    assert reverse("account_signup") not in client.get(reverse("account_login")).text


def test_open_sign_up_admits_only_a_verified_address(client, mail, settings):
    settings.ACCOUNT_SIGNUP_ENABLED = True
    sign_up(client)
    sign_in(client, "new@example.com")
    assert not is_signed_in(client)
    client.post(link_in(mail[0]))
    sign_in(client, "new@example.com")
    assert is_signed_in(client)
    assert not User.objects.get().is_staff


def test_signing_up_with_a_taken_address_changes_nothing(client, ada, mail, settings):
    settings.ACCOUNT_SIGNUP_ENABLED = True
    sign_up(client, ada.email, "another-pass-77")
    assert not is_signed_in(client)
    assert User.objects.get().check_password(PASSWORD)
    assert "already" in mail[0].body


def test_a_new_address_takes_effect_once_it_is_verified(client, ada, mail):
    sign_in(client, ada.email)
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    client.post(reverse("account_email"), {"email": "ada@new.example", "action_add": ""})
    assert User.objects.get().email == ada.email
    assert "style=" not in client.get(reverse("account_email")).text
    client.post(link_in(mail[0]))
    assert User.objects.get().email == "ada@new.example"
