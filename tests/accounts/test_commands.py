import json

import pytest
from click.testing import CliRunner

from accounts.models import ApiKey, Project, User
from liftwise.cli import main
from tests.accounts.helpers import (
    PASSWORD,
    add_authenticator,
    choose_password,
    is_signed_in,
    sign_in,
)


@pytest.fixture
def liftwise(transactional_db):
    def run(*arguments, password=PASSWORD):
        return CliRunner().invoke(main, arguments, env={"LIFTWISE_PASSWORD": password})

    return run


def test_bootstrap_prints_keys_for_an_owner_who_is_no_operator(liftwise, client):
    keys = json.loads(liftwise("bootstrap", "--email", "A@b.co", "--project", "Shop").stdout)
    project = ApiKey.objects.get(digest=ApiKey.digest_of(keys["secret_key"])).project
    assert (project.public_key, project.allowed_origins) == (keys["public_key"], [])
    assert project.organisation.memberships.get(user__email="a@b.co").is_owner
    sign_in(client, "a@b.co")
    assert client.get(f"/p/{project.pk}/settings/").status_code == 200
    assert client.get("/admin/", follow=True).status_code == 403


def test_bootstrap_never_takes_over_a_user(liftwise, ada):
    arguments = ("bootstrap", "--email", ada.email.upper(), "--project", "Shop")
    refused = liftwise(*arguments, password="another-pass-77")
    assert (refused.exit_code, refused.stdout, Project.objects.count()) == (1, "", 0)
    assert liftwise(*arguments).exit_code == 0
    assert User.objects.get().password == ada.password


@pytest.mark.parametrize(
    ("email", "name", "password", "cause"),
    [
        ("nonsense", "Shop", PASSWORD, "email"),
        ("a@b.co", " ", PASSWORD, "name"),
        ("a@b.co", "x" * 101, PASSWORD, "name"),
        ("a@b.co", "Shop", "", "LIFTWISE_PASSWORD"),
    ],
)
def test_bootstrap_names_bad_input_and_makes_nothing(liftwise, email, name, password, cause):
    result = liftwise("bootstrap", "--email", email, "--project", name, password=password)
    assert (result.exit_code, result.stdout, User.objects.count()) == (1, "", 0)
    assert cause in result.stderr


@pytest.mark.parametrize(("options", "admitted"), [((), False), (("--reset-two-factor",), True)])
def test_link_keeps_the_second_factor_unless_asked(liftwise, client, ada, options, admitted):
    add_authenticator(ada)
    choose_password(client, liftwise("link", ada.email, *options).stdout.strip(), "another-pass-77")
    assert User.objects.get().check_password("another-pass-77")
    assert is_signed_in(client) == admitted


def test_link_makes_an_operator_only_when_asked(liftwise, client):
    assert liftwise("link", "me@example.com").exit_code == 1
    link = liftwise("link", "me@example.com", "--operator").stdout.strip()
    choose_password(client, link, PASSWORD)
    assert client.get("/admin/").status_code == 200
