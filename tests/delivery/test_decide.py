from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from accounts.models import ApiKey, Project
from experiments import lifecycle
from experiments.delivery import config, enrolment
from experiments.models import Exposure
from tests.support.install import api_client

GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


def decide(api, visitor="ann", experiment="headline", **fields):
    return api.post("/decide", json={"experiment": experiment, "visitor": visitor, **fields})


def decide_many(experiment, visitors):
    """Each enrolled visitor's variant."""
    loaded = config.load(experiment.project_id)
    asks = [enrolment.Ask(loaded.experiments[experiment.key], visitor) for visitor in visitors]
    decisions = zip(visitors, enrolment.decide(loaded, asks), strict=True)
    return {visitor: decision.variant for visitor, decision in decisions if decision.enrolled}


def ids(number):
    return [str(each) for each in range(number)]


def test_a_visitor_decided_three_times_has_one_exposure(server, make_experiment):
    make_experiment(variants=[{"key": key, "payload": {"is": key}} for key in "ab"])
    first, *others = [decide(server.api).json() for _ in range(3)]
    assert others == [first, first]
    assert first["enrolled"]
    assert first["payload"] == {"is": first["variant"]}
    assert Exposure.objects.count() == 1


def test_simultaneous_decisions_agree_and_are_all_stored(server, make_experiment):
    make_experiment()
    visitors = [visitor for visitor in ids(30) for _ in range(4)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda v: (v, decide(server.api, v).json()["variant"]), visitors)
    stored = Exposure.objects.values_list("visitor", "variant")
    assert set(answers) == {(visitor, "ab"[variant]) for visitor, variant in stored}
    assert len(stored) == 30


def test_without_expose_nothing_is_stored_and_the_answer_is_the_same(server, make_experiment):
    make_experiment()
    peek = decide(server.api, expose=False).json()
    assert not Exposure.objects.exists()
    assert decide(server.api).json() == peek


def test_each_change_of_state_shows_in_the_very_next_answer(server, make_experiment):
    variants = [{"key": "a", "weight": 0}, {"key": "b"}, {"key": "c", "weight": 0}]
    experiment = make_experiment(variants=variants, start=False)

    def answer():
        body = decide(server.api).json()
        return body["variant"], body["enrolled"]

    assert answer() == ("a", False)
    lifecycle.start(experiment, by="tests")
    assert answer() == ("b", True)
    lifecycle.pause(experiment, by="tests")
    assert answer() == ("a", False)
    lifecycle.resume(experiment, by="tests")
    assert answer() == ("b", True)
    lifecycle.finish(experiment, by="tests", rollout="c")
    assert answer() == ("c", False)


def test_a_tenth_of_sequential_ids_splits_evenly(make_experiment):
    seen = Counter(decide_many(make_experiment(traffic=0.1), ids(100_000)).values())
    assert seen == {"a": pytest.approx(5_000, abs=400), "b": pytest.approx(5_000, abs=400)}


def test_nobody_enrolled_changes_variant_when_traffic_or_weights_do(make_experiment):
    experiment = make_experiment(traffic=0.2)
    before = decide_many(experiment, ids(1_000))
    lifecycle.update(experiment, by="tests", traffic=1, variants=[{"key": "a", "weight": 0}])
    after = decide_many(experiment, ids(1_000))
    assert set(before.values()) == {"a", "b"}
    assert after == dict.fromkeys(ids(1_000), "b") | before
    lifecycle.update(experiment, by="tests", traffic=0)
    assert decide_many(experiment, ids(1_100)) == after


def test_a_user_gets_the_variant_of_their_anonymous_id(server, make_experiment):
    experiment = make_experiment(variants=[{"key": "a", "weight": 0}, "b"])
    decide(server.api, "anonymous")
    weights = [{"key": "a", "weight": 1}, {"key": "b", "weight": 0}]
    lifecycle.update(experiment, by="tests", variants=weights)
    for visitor in ("anonymous", "phone"):
        assert server.api.post("/identify", json={"visitor": visitor, "user": "ann"}).is_success
    assert [decide(server.api, v).json()["variant"] for v in ("ann", "phone", "bob")] == list("bba")


def test_only_a_user_agent_in_the_attributes_is_judged(server, make_experiment):
    make_experiment(variants=[{"key": "a", "weight": 0}, "b"])
    server.api.headers["User-Agent"] = GOOGLEBOT
    assert decide(server.api, "person").json()["enrolled"]
    bot = decide(server.api, "bot", attributes={"user_agent": GOOGLEBOT}).json()
    assert (bot["variant"], bot["enrolled"]) == ("a", False)
    assert Exposure.objects.get().visitor == "person"


def test_targeting_decides_who_enters_and_only_segments_are_kept(server, make_experiment):
    rule = {"attribute": "plan", "operator": "is", "values": ["pro"]}
    make_experiment(targeting=[rule], attributes=["plan"])
    assert not decide(server.api, attributes={"plan": "free"}).json()["enrolled"]
    attributes = {"plan": "Pro", "returning": True, "email": "ann@example.com"}
    assert decide(server.api, attributes=attributes).json()["enrolled"]
    assert Exposure.objects.get().segment == '{"plan":"pro","visitor":"returning"}'


def test_experiments_of_a_group_share_no_visitor(make_experiment):
    one, two = (decide_many(make_experiment(k, group="home"), ids(2_000)) for k in ("one", "two"))
    assert not one.keys() & two.keys()
    assert len(one) + len(two) == 2_000
    assert len(one) == pytest.approx(1_000, abs=150)


def test_the_held_out_enter_no_experiment_and_are_counted_in_the_holdout(project, make_experiment):
    holdout = lifecycle.start_holdout(project, by="tests", share=0.2, goal="signup")
    one, two = (decide_many(make_experiment(key), ids(2_000)) for key in ("one", "two"))
    sides = dict(Exposure.objects.filter(experiment=holdout).values_list("visitor", "variant"))
    assert len(sides) == 2_000
    assert one.keys() == two.keys() == {visitor for visitor, side in sides.items() if side}
    assert len(one) == pytest.approx(1_600, abs=120)


def test_past_a_plans_limit_only_known_visitors_take_part(project, make_experiment):
    experiment = make_experiment()
    known = decide_many(experiment, ids(10))
    Project.objects.filter(pk=project.pk).update(enrolling=False)
    assert decide_many(experiment, ids(20)) == known


@pytest.mark.parametrize(
    ("assigned_by", "secret", "public"),
    [("server", 200, 404), ("app", 200, 200), ("browser", 409, 404), ("external", 409, 404)],
)
def test_each_experiment_has_one_assigner(
    server, project, make_experiment, assigned_by, secret, public
):
    make_experiment(assigned_by=assigned_by)
    assert decide(server.api).status_code == secret
    assert decide(api_client(server.url, project.public_key)).status_code == public


def test_another_tenants_experiment_is_not_found(server, other_project, make_experiment):
    make_experiment(project=other_project)
    assert decide(server.api).status_code == 404


def test_keys_are_checked_on_every_request(server, project, secret_key, make_experiment):
    make_experiment()
    read_only = ApiKey.issue(project, "Reader", can_write=False)
    assert decide(api_client(server.url, read_only)).status_code == 403
    for wrong in ("sk_wrong", "pk_wrong", ApiKey.digest_of(secret_key)):
        assert decide(api_client(server.url, wrong)).status_code == 401
    assert (
        server.http.post(f"/c/{ApiKey.digest_of(secret_key)}", json={"rows": []}).status_code == 401
    )
    assert decide(server.api).status_code == 200
    project.keys.get(name="Tests").revoke("tests")
    assert decide(server.api).status_code == 401
