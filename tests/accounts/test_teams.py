import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts import teams
from accounts.models import Invitation, Membership, User
from tests.accounts.helpers import PASSWORD, is_signed_in, link_in


@pytest.fixture
def url(project):
    return lambda name, *args: reverse(f"accounts:{name}", args=[project.pk, *args])


@pytest.fixture
def invite(owner, project):
    return lambda email, role="editor": teams.invite(owner.memberships.get(), email, role)


def test_an_invited_newcomer_chooses_a_password_and_is_in(signed_in, project, url, mail):
    page = signed_in.post(url("team"), {"email": "New@example.com", "role": "editor"}, follow=True)
    link, newcomer = link_in(mail[0]), Client()
    assert link not in page.text
    assert project.organisation.name in newcomer.get(link).text
    newcomer.post(link, {"password": PASSWORD})
    assert newcomer.get(url("usage")).status_code == 200
    assert Membership.objects.get(user__email="new@example.com").role == "editor"
    assert Client().get(link).status_code == 404


def test_without_mail_the_link_is_shown_and_verifies_no_address(signed_in, url):
    page = signed_in.post(url("team"), {"email": "new@example.com", "role": "viewer"})
    newcomer = Client()
    assert page.context["link"] in page.text
    newcomer.post(page.context["link"], {"password": PASSWORD})
    assert is_signed_in(newcomer)
    assert not User.objects.get(email="new@example.com").emailaddress_set.get().verified


def test_an_invitation_never_opens_an_account_that_exists(client, ada, project, invite):
    link = invite(ada.email)
    client.post(link, {"password": "another-pass-77"})
    assert not is_signed_in(client)
    assert User.objects.get(pk=ada.pk).check_password(PASSWORD)
    client.force_login(ada)
    client.get(link)
    assert not ada.projects()
    client.post(link)
    assert list(ada.projects()) == [project]


def test_an_invitation_is_for_its_address_alone(client, ada, invite):
    client.force_login(ada)
    client.post(invite("new@example.com"))
    assert not ada.projects()


def test_an_expired_replaced_or_withdrawn_invitation_is_dead(signed_in, url, invite):
    expired = invite("a@example.com")
    Invitation.objects.update(expires_at=timezone.now())
    replaced, withdrawn = invite("b@example.com"), invite("b@example.com")
    signed_in.post(url("withdraw", Invitation.objects.get(email="b@example.com").pk))
    assert [Client().get(link).status_code for link in (expired, replaced, withdrawn)] == [404] * 3


@pytest.mark.parametrize("step", ["remove_member", "change_role"])
def test_an_admin_who_is_removed_or_demoted_leaves_no_way_back(signed_in, join, url, step):
    admin, _ = join("admin")
    link = teams.invite(admin, "second-address@example.com", "admin")
    signed_in.post(url(step, admin.pk), {"role": "editor"})
    assert Client().get(link).status_code == 404


def test_an_invitation_that_cannot_be_mailed_holds_no_seat(signed_in, url, mail, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        page = signed_in.post(url("team"), {"email": "new@example.com", "role": "viewer"})
    assert "mail server" in page.text
    assert not Invitation.objects.exists()


def test_an_admin_can_neither_make_nor_unmake_an_owner(owner, join, url):
    admin, client = join("admin")
    join("owner", "second")
    before = set(Membership.objects.values_list("pk", "role"))
    client.post(url("change_role", admin.pk), {"role": "owner"})
    client.post(url("change_role", admin.pk), {"role": "king"})
    client.post(url("change_role", owner.memberships.get().pk), {"role": "viewer"})
    client.post(url("remove_member", owner.memberships.get().pk))
    client.post(url("team"), {"email": "new@example.com", "role": "owner"})
    assert set(Membership.objects.values_list("pk", "role")) == before
    assert not Invitation.objects.exists()


def test_the_last_owner_stays_until_there_is_another(signed_in, owner, project, join, url):
    me, leave = owner.memberships.get(), reverse("accounts:leave", args=[project.organisation_id])
    for step in (url("change_role", me.pk), url("remove_member", me.pk), leave):
        assert "needs an owner" in signed_in.post(step, {"role": "admin"}, follow=True).text
    heir, _ = join("viewer")
    signed_in.post(url("change_role", heir.pk), {"role": "owner"})
    signed_in.post(leave)
    assert list(project.organisation.memberships.all()) == [heir]


def test_removal_ends_access_at_once_and_is_in_the_audit_log(signed_in, owner, join, url):
    editor, client = join("editor")
    assert client.get(url("usage")).status_code == 200
    signed_in.post(url("remove_member", editor.pk))
    assert client.get(url("usage")).status_code == 404
    latest = signed_in.get(url("audit_log")).context["page"][0]
    assert str(latest) == f"{owner.email} removed editor@team.example"


def test_an_owner_renames_the_organisation(signed_in, url):
    assert "A &lt;b&gt;" in signed_in.post(url("rename"), {"name": "A <b>"}, follow=True).text


def test_two_owners_who_leave_at_once_leave_an_owner(transactional_db, owner, join):
    together = Barrier(2)

    def leave(member):
        together.wait()
        with contextlib.suppress(ValidationError), contextlib.closing(connection):
            teams.remove(member, member)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(leave, [owner.memberships.get(), join("owner")[0]]))
    assert Membership.objects.get().is_owner
