import json

import pytest

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.models import Conflict, Event, Exposure, Signal
from experiments.models.fields import SECOND, now_micros
from tests.support.browser import USER_AGENT

SHOP = "https://shop.example"
EVENT = {"type": "event", "visitor": "ann", "goal": "signup", "id": "1"}


@pytest.fixture
def post(server, project):
    def send(*rows, origin=SHOP, agent=USER_AGENT):
        headers = {"Origin": origin, "User-Agent": agent, "Content-Type": "text/plain"}
        body = json.dumps({"rows": rows})
        return server.http.post(f"/c/{project.public_key}", content=body, headers=headers)

    return send


@pytest.fixture
def experiment(make_experiment):
    return make_experiment(variants=["a", "b", {"key": "c", "weight": 0}], assigned_by="browser")


def exposure(of, **fields):
    row = {"type": "exposure", "visitor": "ann", "experiment": of.key, "variant": "a"}
    return row | {"allocation": of.allocations.first().pk} | fields


def test_good_rows_are_kept_and_the_others_named(post, project, experiment, make_experiment):
    lifecycle.save_goal(project, by="tests", key="order", server_only=True)
    on_server = make_experiment("on-server")
    receipt = post(
        exposure(experiment, variant="c"),
        exposure(experiment, allocation=on_server.allocations.get().pk),
        exposure(on_server),
        exposure(experiment),
        EVENT | {"goal": "order"},
        EVENT | {"visitor": "\ud83d"},
        "nonsense",
        EVENT,
    ).json()
    fields = ["variant", "allocation", "experiment", "goal", "visitor", None]
    named = [(each["row"], each["field"]) for each in receipt["rejected"]]
    assert named == list(zip([0, 1, 2, 4, 5, 6], fields, strict=True))
    assert (Exposure.objects.count(), Event.objects.count()) == (1, 1)


def test_a_retry_counts_once_and_another_variant_is_a_conflict(post, experiment):
    for _ in range(2):
        post(exposure(experiment), EVENT)
    assert not Conflict.objects.exists()
    post(exposure(experiment, variant="b"))
    assert (Exposure.objects.get().variant, Event.objects.count()) == (0, 1)
    assert Conflict.objects.get().visitor == "ann"


def test_a_cached_script_may_report_an_earlier_allocation(post, experiment):
    lifecycle.update(experiment, by="tests", variants=[{"key": "a", "weight": 0}])
    assert post(exposure(experiment)).json()["rejected"] == []
    assert Exposure.objects.get().allocation == experiment.allocations.first()


def test_time_is_the_servers_less_the_age(post):
    before = now_micros()
    post(EVENT | {"age": 60_000})
    assert before <= Event.objects.get().time + 60 * SECOND <= now_micros()


def test_only_allowed_origins_may_report(post, project):
    project.allowed_origins = [SHOP]
    project.save()
    for origin in ("https://shop.example.evil.example", "null", ""):
        assert post(EVENT, origin=origin).status_code == 403
    assert not Event.objects.exists()
    assert Signal.objects.get(kind="origin").detail == "https://shop.example.evil.example"
    assert post(EVENT).status_code == 200


def test_bots_are_not_counted_but_a_local_test_browser_is(post, experiment):
    headless = USER_AGENT.replace("Chrome", "HeadlessChrome")
    for agent in ("Googlebot/2.1", headless):
        assert post(exposure(experiment), agent=agent).status_code == 200
    assert not Exposure.objects.exists()
    post(exposure(experiment), agent=headless, origin="http://localhost:3000")
    assert Exposure.objects.exists()


def test_a_link_answers_with_the_users_variants_or_says_that_the_id_is_taken(post, experiment):
    post(exposure(experiment, variant="b"))
    link = {"type": "link", "visitor": "new-browser", "user": "ann"}
    assert post(link).json()["variants"] == {"headline": "b"}
    assert post(link | {"user": "bob"}).json()["taken"]


def test_a_forwarded_messages_link_does_not_cost_its_reader_their_id(post):
    recipient = {"type": "link", "visitor": "e_" + "0" * 24}
    post(recipient | {"user": "first-browser"})
    own = {"type": "link", "visitor": "second-browser", "user": "bob"}
    receipt = post(own, recipient | {"user": "second-browser"}).json()
    assert [rejected["row"] for rejected in receipt["rejected"]] == [1]
    assert not receipt["taken"]


def test_a_page_cannot_merge_two_users_but_a_server_can(post, server):
    post({"type": "link", "visitor": "browser", "user": "ann"})
    merge = {"visitor": "ann", "user": "bob"}
    assert "secret key" in post({"type": "link", **merge}).json()["rejected"][0]["message"]
    assert server.api.post("/identify", json=merge).status_code == 200


def test_a_servers_value_replaces_a_browsers_and_nothing_replaces_that(
    post, server, project, make_experiment
):
    lifecycle.save_goal(project, by="tests", key="signup", kind="value")
    experiment = make_experiment(assigned_by="browser")
    post(exposure(experiment), EVENT)
    assert refresh(experiment)["variants"][0]["total"] == 0
    for value in (50, 60):
        order = {"visitor": "another-id", "goal": "signup", "id": "1", "value": value}
        server.api.post("/events", json={"events": [order, order]}).raise_for_status()
        post(EVENT | {"value": 1})
    assert refresh(experiment)["variants"][0]["total"] == 50


def test_signals_are_kept_only_for_variants_that_exist(post, experiment):
    post(*({"type": "signal", "kind": "error", "subject": s} for s in ("headline/b", "made/up")))
    assert Signal.objects.get().subject == "headline/b"


def test_the_script_is_cacheable_and_follows_a_start_at_once(server, project, make_experiment):
    path = f"/s/{project.public_key}.js"
    first = server.http.get(path)
    known = {"If-None-Match": first.headers["etag"]}
    assert "stale-if-error" in first.headers["cache-control"]
    assert server.http.get(path, headers=known).status_code == 304
    make_experiment("brand-new", assigned_by="browser")
    make_experiment("on-server")
    script = server.http.get(path, headers=known).text
    assert "brand-new" in script
    assert "on-server" not in script
    assert server.http.get("/s/pk_unknown.js").status_code == 404
