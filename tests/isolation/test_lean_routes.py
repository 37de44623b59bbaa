"""The routes ahead of Django, on a real server, with each kind of key."""

import pytest

from accounts.models import ApiKey
from experiments import lifecycle
from experiments.delivery.http import Page
from experiments.lifecycle.items import create_ranking
from experiments.models import Alias, Event, Exposure
from experiments.models.ranking import Impression
from liftwise.asgi import ENDPOINTS

SECRET = "Confidential"
OPEN = {"/healthz", "/s/{public_key}.js"}
ROUTES = [endpoint for endpoint in ENDPOINTS if not isinstance(endpoint, Page)]


def requests_about(experiment, visitor):
    """For each route, the body of a good request that aims at `experiment`."""
    about = {"experiment": experiment.key, "visitor": visitor}
    shown = about | {"variant": "b", "allocation": experiment.allocations.get().pk}
    context = {"context": {"targetingKey": visitor}}
    return {
        "/api/v1/decide": about,
        "/api/v1/identify": {"visitor": visitor, "user": f"user-{visitor}"},
        "/api/v1/events": {"events": [{"visitor": visitor, "goal": "signup"}]},
        "/api/v1/exposures": {"exposures": [shown]},
        "/api/v1/experiments/{key}/rank": {"visitor": visitor, "count": 1},
        "/c/{public_key}": {"rows": [shown | {"type": "exposure"}]},
        "/ofrep/v1/evaluate/flags/{key}": context,
        "/ofrep/v1/evaluate/flags": context,
    }


@pytest.fixture
def experiment(make_experiment):
    """Assigned by the tenant's servers, so not even its own public key may reach it."""
    return make_experiment("ours", [{"key": key, "payload": SECRET} for key in "ab"])


@pytest.fixture
def post(server, project, experiment):
    fields = {"key": "ranking", "name": "Ranking", "goal": "signup", "items": {SECRET: None}}
    lifecycle.start(create_ranking(project, by="tests", **fields), by="tests")

    def send(route, key):
        target = "ranking" if route.path.endswith("/rank") else experiment.key
        path = route.path.format(public_key=key or "none", key=target)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        body = requests_about(experiment, "visitor")[route.path]
        return server.http.post(path, json=body, headers=headers)

    return send


def stored(project):
    return sum(
        m.objects.filter(project=project).count() for m in (Alias, Event, Exposure, Impression)
    )


def test_every_route_is_listed_as_open_or_has_a_request_here(experiment):
    assert {e.path for e in ENDPOINTS if isinstance(e, Page)} == OPEN
    assert {route.path for route in ROUTES} == set(requests_about(experiment, ""))


def test_a_missing_made_up_or_revoked_key_is_refused(post, project):
    revoked = ApiKey.issue(project, "Old")
    project.keys.get(name="Old").revoke("tests")
    for key in (None, "sk_0", "pk_0", revoked, project.keys.get(revoked_at=None).digest):
        assert {r.path: post(r, key).status_code for r in ROUTES} == {r.path: 401 for r in ROUTES}
    assert not stored(project)


def test_a_write_key_is_served(post, project, secret_key):
    routes = [route for route in ROUTES if "{public_key}" not in route.path]
    assert {r.path: post(r, secret_key).status_code for r in routes} == {
        r.path: 200 for r in routes
    }
    assert Exposure.objects.exists()


def test_a_read_only_key_stores_nothing(post, project):
    key = ApiKey.issue(project, "Read", can_write=False)
    assert [r.path for r in ROUTES if r.writes and post(r, key).status_code not in (401, 403)] == []
    assert [r.path for r in ROUTES if not r.writes and post(r, key).status_code != 200] == []
    assert not stored(project)


def test_the_public_key_does_not_reach_a_server_s_experiment(server, post, project):
    answers = {route.path: post(route, project.public_key) for route in ROUTES}
    answers["snippet"] = server.http.get(f"/s/{project.public_key}.js")
    assert [path for path, a in answers.items() if SECRET in a.text or a.status_code >= 500] == []
    assert not Exposure.objects.exists()


def test_another_tenant_s_keys_reach_nothing(post, project, other_project):
    for key in (other_project.public_key, ApiKey.issue(other_project, "Theirs")):
        answers = {route.path: post(route, key) for route in ROUTES}
        assert [p for p, a in answers.items() if SECRET in a.text or a.status_code >= 500] == []
    assert not stored(project)
    assert not Exposure.objects.exists()
