import contextlib

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.provisional import urls

from accounts.addresses import normalise_domain, normalise_origin
from accounts.models import AuditEntry, Project

VALID = {"name": "Shop", "time_zone": "UTC", "currency": "USD", "requires_consent": "False"}


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("HTTPS://Shop.Example.com/", "https://shop.example.com"),
        ("https://example.com:443/cart?x=//y#z", "https://example.com"),
        ("http://example.com:443", "http://example.com:443"),
        ("example.com", "https://example.com"),
        ("a.co/x//y", "https://a.co"),
        ("http://localhost:3000", "http://localhost:3000"),
        ("http://[0:0:0:0:0:0:0:1]:80", "http://[::1]"),
        ("https://Straße.de", "https://xn--strae-oqa.de"),
    ],
)
def test_an_origin_is_spelled_as_a_browser_sends_it(typed, origin):
    assert normalise_origin(typed) == origin


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://*.example.com", "wildcard"),
        ("localhost:3000", "http://"),
        ("127.0.0.1:3000", "http://"),
        ("ftp://example.com", "http://"),
        ("https://", "host name"),
        ("https://a.example@b.example", "@"),
        ("https://example.com:99999", "Port"),
    ],
)
def test_an_origin_that_could_never_match_is_refused(typed, cause):
    with pytest.raises(ValueError, match=cause):
        normalise_origin(typed)


@given(st.text() | urls(), st.sampled_from([normalise_origin, normalise_domain]))
def test_any_text_is_refused_or_settles_in_one_step(text, normalise):
    once = None
    with contextlib.suppress(ValueError):
        once = normalise(text)
    assert once is None or normalise(once) == once


def test_settings_are_normalised_audited_and_announced(signed_in, owner, project):
    before = project.config_version
    typed = {
        "allowed_origins": "Example.com/\r\nhttps://example.com, http://localhost:3000\r\n",
        "domains": "*.Example.com\nhttps://pay.example/cart",
        "time_zone": "Asia/Tokyo",
        "requires_consent": "True",
    }
    signed_in.post(reverse("accounts:project_settings", args=[project.pk]), VALID | typed)
    project.refresh_from_db()
    assert project.allowed_origins == ["https://example.com", "http://localhost:3000"]
    assert project.domains == ["example.com", "pay.example"]
    assert (project.time_zone, project.requires_consent) == ("Asia/Tokyo", True)
    assert project.config_version != before
    entry = AuditEntry.objects.last()
    assert entry.actor == owner.email
    assert "Asia/Tokyo" in entry.action


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("allowed_origins", "https://*.example.com"),
        ("allowed_origins", " ".join(f"a{n}.example" for n in range(201))),
        ("allowed_origins", "a\0b"),
        ("domains", "not_a/host a..b"),
        ("time_zone", "../../etc/passwd"),
        ("currency", "ZZZ"),
        ("name", "a\0b"),
    ],
    ids=lambda value: value[:16],
)
def test_the_dashboard_and_the_admin_refuse_the_same_settings(
    signed_in, operator_client, project, field, value
):
    data = VALID | {field: value}
    page = signed_in.post(reverse("accounts:project_settings", args=[project.pk]), data)
    assert list(page.context["form"].errors) == [field]
    page = operator_client.post(f"/admin/accounts/project/{project.pk}/change/", data)
    assert list(page.context["adminform"].form.errors) == [field]


def test_a_new_project_has_to_say_whether_it_needs_consent(signed_in, project):
    url = reverse("accounts:new_project", args=[project.organisation_id])
    form = signed_in.get(url).context["form"]
    assert [field.value() for field in form] == [None, "UTC", "USD", None]
    page = signed_in.post(url, VALID | {"requires_consent": ""})
    assert list(page.context["form"].errors) == ["requires_consent"]
    signed_in.post(url, VALID | {"name": "Blog", "requires_consent": "True"})
    assert project.organisation.projects.get(name="Blog").requires_consent


def test_nobody_starts_an_organisation_while_sign_up_is_closed(client, ada):
    client.force_login(ada)
    client.post(reverse("accounts:start"), VALID | {"organisation_name": "Acme"})
    assert not Project.objects.exists()
    assert "invite" in client.get("/", follow=True).text


def test_an_owner_with_no_project_left_is_offered_a_new_one(signed_in, project):
    project.delete()
    assert "New project in Shop" in signed_in.get("/", follow=True).text
