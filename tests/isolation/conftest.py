"""A tenant with one of everything, and a way to ask for its URLs that leaves no trace."""

import re
import socket
from copy import deepcopy
from dataclasses import dataclass

import pytest
from django.db import connection, transaction
from django.utils import timezone

from accounts.models import Organisation, Project, User
from experiments import lifecycle
from experiments.integrations.email import drafts
from experiments.lifecycle.items import create_ranking
from experiments.models.campaign import Mailer
from tests.isolation.rules import CONSTANTS
from tests.support import traffic

SECRET = "Confidential"  # In every name of the tenant's, so that a leak shows.
ID = 70_001
WRITE = re.compile(r'\s*(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')
# For views that read the body before they look for the object. The others get none.
BODIES = {
    ("PUT", "/api/v1/experiments/%(key)s/items"): '{"items": [{"key": "b"}]}',
    ("PATCH", "/api/v1/experiments/%(key)s/items"): '{"add": [{"key": "b"}]}',
}
BOOKKEEPING = {"django_session", "accounts_cacheentry"}


@pytest.fixture
def unanswered_url():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{not_listening.getsockname()[1]}/{SECRET}"


@pytest.fixture
def values(project, other_project, make_experiment, unanswered_url):
    """The value of each parameter of a URL. Objects share a key and an id where they can."""
    Project.objects.filter(pk=project.pk).update(name=SECRET)
    Organisation.objects.filter(projects=project).update(name=SECRET)
    variants = [{"key": key, "name": SECRET} for key in "ab"]
    traffic.feed(make_experiment("ours", variants, name=SECRET), [20, 20], [2, 4])
    lifecycle.save_goal(project, by="tests", key="ours", name=SECRET)
    create_ranking(
        project, by="tests", key="ranking", name=SECRET, goal="ours", items={"a": SECRET}
    )

    messages = [{"key": key, "subject": SECRET, "body": SECRET} for key in "ab"]
    campaign = drafts.create(
        project,
        by="tests",
        key="campaign",
        name=SECRET,
        from_address="a@example.com",
        variants=messages,
    )
    Mailer.objects.get_or_create(project=project)
    campaign.waves.create(number=1, size=0, closed_at=timezone.now())
    project.suppressions.create(pk=ID, address=f"{SECRET}@example.net", reason="added")
    webhook = project.webhooks.create(pk=ID, url=unanswered_url, enabled=False)
    webhook.deliveries.create(pk=ID, body=SECRET, due_at=None)

    project.keys.create(pk=ID, name=SECRET)
    organisation, user = project.organisation, User.objects.create_user(f"{SECRET}@example.com")
    member = organisation.memberships.create(pk=ID, user=user, role="admin")
    organisation.invitations.create(pk=ID, sender=member, email=user.email, role="viewer")
    ids = "id key_id member_id invitation_id webhook_id delivery_id delivery suppression_id"
    return {
        **CONSTANTS,
        **dict.fromkeys(ids.split(), ID),
        "project_id": project.pk,
        "organisation_id": organisation.pk,
        "public_key": project.public_key,
        "key": "ours",
        "goal_key": "ours",
        "variant_key": "b",
    }


def key_for(url):
    """Campaigns and rankings are experiments too, so each has a key of its own."""
    kinds = {"/campaigns/": "campaign", "/items": "ranking"}
    return next(({"key": key} for part, key in kinds.items() if part in url.template), {})


@dataclass
class Answer:
    request: str
    status: int
    location: str
    leaks: bool
    writes: set[str]

    def __repr__(self):
        leak = " with the tenant's data" if self.leaks else ""
        return f"{self.request} -> {self.status} {self.location}{leak} {self.writes or ''}"

    @property
    def is_harmless(self):
        return not self.leaks and not self.writes and self.status < 500

    @property
    def asks_to_sign_in(self):
        return self.location.startswith(("/accounts/login/", "/admin/login/"))


@pytest.fixture
def ask(values):
    def send(client, method, url, **other_values):
        path, writes = url.path(values | key_for(url) | other_values), set()

        def note(execute, sql, *rest):
            if write := WRITE.match(sql):
                writes.add(write[1])
            return execute(sql, *rest)

        sent = BODIES.get((method, url.template), "")
        query = "?rates=" if url.name == "simulator" else ""  # Spares a second of simulation.
        client.raise_request_exception = False
        cookies = deepcopy(client.cookies)
        with transaction.atomic(), connection.execute_wrapper(note):
            response = client.generic(method, path + query, sent, "application/json")
            body = response.getvalue().lower()
            transaction.set_rollback(True)
        client.cookies = cookies
        location, leaks = response.get("Location", ""), SECRET.lower().encode() in body
        return Answer(
            f"{method} {path}", response.status_code, location, leaks, writes - BOOKKEEPING
        )

    return send
