import pytest
from django.contrib import admin
from django.urls import reverse

from accounts.models import ApiKey, Plan, User
from accounts.onboarding import create_workspace
from tests.accounts.helpers import PASSWORD, add_authenticator, is_signed_in, sign_in


def test_the_admin_has_no_sign_in_form_of_its_own(client, operator_client):
    other = User.objects.create_superuser("other@example.com", PASSWORD)
    add_authenticator(other)
    credentials = {"username": other.email, "password": PASSWORD}
    assert client.post("/admin/login/", credentials).url.startswith(reverse("account_login"))
    assert not is_signed_in(client)
    operator_client.post("/admin/login/", credentials)
    assert operator_client.session["_auth_user_id"] != str(other.pk)
    assert operator_client.get("/admin/password_change/").url == reverse("account_change_password")


def test_the_admin_holds_no_library_models_with_their_secrets():
    assert {model._meta.app_label for model in admin.site._registry} == {"accounts", "experiments"}


@pytest.mark.parametrize("model", admin.site._registry, ids=lambda model: model.__name__)
def test_each_list_search_and_form_opens(operator_client, make_experiment, secret_key, model):
    make_experiment()
    Plan.objects.create(name="Team")
    base = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
    assert operator_client.get(base, {"q": "e"}).status_code == 200
    assert operator_client.get(f"{base}add/").status_code in (200, 403)
    page = operator_client.get(f"{base}{model.objects.first().pk}/change/")
    assert page.status_code == 200
    assert ApiKey.digest_of(secret_key) not in page.text


def test_a_user_signs_in_with_the_address_that_an_operator_gave(client, operator_client, ada, mail):
    data = {"email": "Ada@New.example", "is_active": "on"}
    operator_client.post(f"/admin/accounts/user/{ada.pk}/change/", data)
    sign_in(client, "ada@example.com")
    assert not is_signed_in(client)
    sign_in(client, "ada@new.example")
    assert is_signed_in(client)


def test_an_operator_revokes_a_key_on_the_record(operator_client, project, secret_key):
    data = {"action": "revoke", "_selected_action": project.keys.get().pk}
    operator_client.post("/admin/accounts/apikey/", data)
    assert project.keys.get().revoked_at
    assert project.organisation.audit_entries.last().actor == "operator@example.com"


@pytest.mark.parametrize("change", [{"DELETE": "on"}, {"role": "viewer"}])
def test_an_operator_replaces_the_last_owner_but_cannot_remove_them(operator_client, ada, change):
    organisation = create_workspace(ada, "Shop").organisation
    owner, heir = organisation.memberships.get(), User.objects.get(is_staff=True)

    def save(*members):
        data = {"name": "Shop", "memberships-INITIAL_FORMS": 1}
        data["memberships-TOTAL_FORMS"] = len(members)
        for index, member in enumerate(members):
            data |= {f"memberships-{index}-{name}": value for name, value in member.items()}
        return operator_client.post(f"/admin/accounts/organisation/{organisation.pk}/change/", data)

    changed = {"id": owner.pk, "user": ada.pk, "role": "owner"} | change
    assert "needs an owner" in save(changed).text
    operator_client.post(f"/admin/accounts/user/{ada.pk}/delete/", {"post": "yes"})
    bulk = {"action": "delete_selected", "_selected_action": ada.pk, "post": "yes"}
    operator_client.post("/admin/accounts/user/", bulk)
    assert organisation.memberships.get(role="owner") == owner

    save(changed, {"user": heir.pk, "role": "owner"})
    assert organisation.memberships.get(role="owner").user == heir
