"""Walks every URL as a stranger, another tenant, each role and each kind of key.

Each test lists the answers that break the URL's rule, and expects none.
"""

import re
from itertools import product

import pytest
from django.test import Client
from django.urls import URLResolver, path
from django.urls.resolvers import RoutePattern

from accounts.models import ApiKey, Membership, Role, User
from tests.isolation.rules import CONSTANTS, urls, walk

FORM = ("GET", "POST")
REST = ("GET", "POST", "PUT", "PATCH", "DELETE")
TENANT = ("project", "organisation")
# What a viewer may change: their own membership and alerts.
VIEWERS_OWN = {"leave", "alerts"}
# What a read-only key may post to: these store nothing.
CALCULATIONS = ("/api/v1/calculator", "/api/v1/planner")
# What a read-only key may not even read: addresses and credentials.
SENSITIVE = re.compile(r"/(recipients|waves|mail-server|suppressions|webhooks)\b")


def as_user(user):
    client = Client()
    client.force_login(user)
    return client


def with_key(key):
    return Client(headers={"Authorization": f"Bearer {key}"})


def names_an_object(url):
    return bool(set(url.parameters) - {"project_id", "organisation_id", *CONSTANTS})


@pytest.fixture
def answers(ask):
    def walk_as(client, methods, *kinds, **values):
        found = [(u, m, ask(client, m, u, **values)) for u, m in product(urls(*kinds), methods)]
        assert found
        return found

    return walk_as


def test_every_url_declares_a_rule():
    assert [url.template for url in walk() if url.rule is None] == []


def test_a_view_with_no_rule_is_noticed():
    patterns = URLResolver(RoutePattern(""), [path("new/<int:id>/", lambda request, id: None)])
    assert [(url.template, url.rule) for url in walk(patterns)] == [("/new/%(id)s/", None)]


def test_a_url_that_names_a_tenant_is_guarded_by_membership():
    named = [url for url in walk() if {"project_id", "organisation_id"} & set(url.parameters)]
    assert [url.template for url in named if url.rule.kind not in (*TENANT, "token")] == []


def test_a_stranger_is_sent_to_sign_in_even_with_a_secret_key(answers, secret_key):
    found = answers(with_key(secret_key), FORM, "signed_in", "operator", *TENANT)
    assert [a for *_, a in found if not (a.asks_to_sign_in and a.is_harmless)] == []


def test_open_pages_and_made_up_tokens_give_nothing_away(answers, outsider):
    for client in (Client(), as_user(outsider)):
        assert [a for *_, a in answers(client, FORM, "public", "token") if not a.is_harmless] == []


def test_another_tenant_finds_nothing(answers, outsider):
    found = answers(as_user(outsider), FORM, *TENANT)
    assert [a for *_, a in found if not (a.status == 404 and a.is_harmless)] == []


def test_another_tenant_reaches_nothing_through_their_own_project(answers, outsider, other_project):
    theirs = {"project_id": other_project.pk, "organisation_id": other_project.organisation_id}
    found = answers(as_user(outsider), FORM, "signed_in", *TENANT, **theirs)
    assert [a for *_, a in found if a.leaks or a.status >= 500] == []
    aimed = [a for url, _, a in found if names_an_object(url)]
    assert [a for a in aimed if not (a.status in (404, 405) and a.is_harmless)] == []


@pytest.mark.parametrize("role", Role.values)
def test_each_role_has_what_the_rule_gives_and_no_more(answers, project, role):
    user = User.objects.create_user("member@example.com")
    member = Membership.objects.create(organisation=project.organisation, user=user, role=role)
    found = answers(as_user(user), FORM, *TENANT)
    allowed = [(u, a) for u, method, a in found if member.has_role(u.rule.role_for(method))]
    refused = [a for u, method, a in found if not member.has_role(u.rule.role_for(method))]
    assert [a for a in refused if a.status != 403 or a.writes] == []
    assert [a for _, a in allowed if a.status in (403, 500) or a.asks_to_sign_in] == []
    # A 404 here would mean that the other tests aim at nothing. Only the demo project has /demo/.
    assert [a for url, a in allowed if a.status == 404 and "/demo/" not in url.template] == []
    if role == Role.VIEWER:
        assert [a for url, a in allowed if a.writes and url.name not in VIEWERS_OWN] == []


def test_an_owner_cannot_enter_the_admin(answers, owner):
    found = answers(as_user(owner), FORM, "operator")
    refused = [a.is_harmless and (a.status == 403 or a.asks_to_sign_in) for *_, a in found]
    assert [a for (*_, a), ok in zip(found, refused, strict=True) if not ok] == []


@pytest.mark.parametrize("caller", ["session", "made-up key", "revoked key", "public key"])
def test_the_api_takes_only_a_live_secret_key(answers, owner, project, secret_key, caller):
    project.keys.get(digest=ApiKey.digest_of(secret_key)).revoke("tests")
    keys = {"made-up key": "sk_0", "revoked key": secret_key, "public key": project.public_key}
    client = with_key(keys[caller]) if caller in keys else as_user(owner)
    found = answers(client, REST, "api")
    assert [a for *_, a in found if not (a.status == 401 and a.is_harmless)] == []


def test_a_write_key_reaches_the_whole_api(answers, secret_key):
    found = answers(with_key(secret_key), REST, "api")
    assert [a for *_, a in found if a.status in (401, 403, 404, 500)] == []


def test_a_read_only_key_reads_and_changes_nothing(answers, project):
    found = answers(with_key(ApiKey.issue(project, "Read", can_write=False)), REST, "api")
    reads = [(bool(SENSITIVE.search(url.template)), a) for url, m, a in found if m == "GET"]
    assert [a for sensitive, a in reads if sensitive and a.status != 403] == []
    assert [a for sensitive, a in reads if not sensitive and a.status in (401, 403, 404, 500)] == []
    changes = [a for url, m, a in found if m != "GET" and url.template not in CALCULATIONS]
    assert [a for a in changes if a.status not in (403, 405)] == []
    assert [a for *_, a in found if a.writes] == []


def test_another_tenant_s_key_finds_nothing(answers, other_project):
    found = answers(with_key(ApiKey.issue(other_project, "Theirs")), REST, "api")
    assert [a for *_, a in found if a.leaks or a.status >= 500] == []
    aimed = [a for url, _, a in found if names_an_object(url)]
    assert [a for a in aimed if not (a.status in (404, 405) and a.is_harmless)] == []
