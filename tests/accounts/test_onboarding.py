from datetime import datetime, timedelta

import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import Organisation, Project, User
from accounts.onboarding import FirstSignInTokens, first_sign_in_link, make_operator
from tests.accounts.helpers import PASSWORD, is_signed_in, sign_in

pytestmark = pytest.mark.django_db


def test_the_first_link_makes_an_operator_with_a_project_and_the_demo(client):
    Project.objects.create(organisation=Organisation.objects.create(), name="Demo", is_demo=True)
    page = client.get(first_sign_in_link(), follow=True)
    assert reverse("accounts:finish_account") in page.text
    assert [project.name for project in User.objects.get().projects()] == ["My site", "Demo"]
    assert client.get("/admin/").status_code == 200
    assert not User.objects.get().has_usable_password()


def test_the_first_link_works_once(client):
    link = first_sign_in_link()
    client.head(link)
    assert client.get(link).status_code == 302
    second = Client()
    assert second.get(link).status_code == 404
    assert not is_signed_in(second)


def test_the_first_link_lasts_a_day(client, monkeypatch):
    link = first_sign_in_link()
    monkeypatch.setattr(FirstSignInTokens, "_now", lambda _: datetime.now() + timedelta(hours=25))
    assert client.get(link).status_code == 404


def test_an_operator_who_set_no_password_gets_back_to_the_same_project(client):
    Client().get(first_sign_in_link())
    client.get(first_sign_in_link())
    assert is_signed_in(client)
    assert Project.objects.count() == 1


def test_choosing_an_address_and_password_ends_the_links(client):
    client.get(first_sign_in_link())
    unused = first_sign_in_link()
    data = {"email": "Me@Example.com", "new_password": PASSWORD}
    client.post(reverse("accounts:finish_account"), data)
    assert "me@example.com" in client.get(reverse("accounts:profile")).text
    assert first_sign_in_link() is None
    elsewhere = Client()
    assert elsewhere.get(unused).status_code == 404
    sign_in(elsewhere, "me@example.com")
    assert is_signed_in(elsewhere)


@pytest.mark.parametrize(
    ("email", "password", "field"),
    [("ADA@example.com", PASSWORD, "email"), ("me@example.com", "password", "new_password")],
)
def test_a_taken_address_or_a_common_password_is_refused(client, email, password, field):
    client.get(first_sign_in_link())
    User.objects.create_user("ada@example.com")
    page = client.post(
        reverse("accounts:finish_account"), {"email": email, "new_password": password}
    )
    assert list(page.context["form"].errors) == [field]


def test_the_same_form_cannot_reset_anyone_else(client, ada):
    client.force_login(ada)
    data = {"email": "me@example.com", "new_password": "another-pass-77"}
    client.post(reverse("accounts:finish_account"), data)
    assert User.objects.get(email=ada.email).check_password(PASSWORD)


def test_a_new_operator_inherits_from_the_unnamed_first_one(client):
    client.get(first_sign_in_link())
    assert list(make_operator("me@example.com").projects()) == [Project.objects.get()]
    assert User.objects.count() == 1


@pytest.mark.parametrize("verified", [True, False])
def test_promotion_keeps_a_password_only_if_the_address_was_verified(verified):
    User.objects.create_user("me@example.com", PASSWORD, verified=verified)
    assert make_operator("me@example.com").check_password(PASSWORD) == verified
