from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from experiments.api.views.assign import MAX_VISITORS
from experiments.models import Exposure


def ids(count):
    return [f"visitor-{number}" for number in range(count)]


def assign(api, visitors, **more):
    response = api.post("experiments/hero/assign", {"visitors": visitors, **more})
    assert response.status_code == 200, response.content
    return response.json()["assignments"]


def test_the_most_visitors_are_assigned_in_order_and_stored(api):
    api.create(start=True, variants=[{"key": "a", "weight": 3}, {"key": "b"}])

    assignments = assign(api, ids(MAX_VISITORS))

    assert [row["visitor"] for row in assignments] == ids(MAX_VISITORS)
    in_b = Counter(row["variant"] for row in assignments)["b"]
    assert in_b == pytest.approx(25_000, abs=800)
    assert (Exposure.objects.count(), Exposure.objects.filter(variant=1).count()) == (100_000, in_b)


def test_a_repeat_gives_the_same_answer_after_the_weights_move(api):
    api.create(start=True)
    first = assign(api, ids(200))
    api.patch("experiments/hero", {"variants": [{"key": "a", "weight": 0}]})

    again = assign(api, ids(300))

    assert again[:200] == first
    assert {row["variant"] for row in again[200:]} == {"b"}
    assert Exposure.objects.count() == 300


def test_a_visitor_listed_twice_is_one_visitor(api):
    api.create(start=True)

    first, second = assign(api, ["ann", "ann"])

    assert first == second
    assert Exposure.objects.count() == 1


def test_those_left_out_get_the_control_and_are_not_counted(api):
    rule = {"attribute": "plan", "operator": "is", "values": ["pro"]}
    api.create(start=True, targeting=[rule])

    free = assign(api, ["ann"], attributes={"plan": "free"})
    pro = assign(api, ["bob"], attributes={"plan": "pro"})

    assert free == [{"visitor": "ann", "variant": "a", "enrolled": False}]
    assert pro[0]["enrolled"]
    assert Exposure.objects.get().visitor == "bob"


@pytest.mark.parametrize(
    ("visitors", "field"),
    [
        pytest.param(ids(MAX_VISITORS + 1), "visitors", id="too many"),
        pytest.param([*ids(5_000), ""], "visitors[5000]", id="empty"),
        (["ann", "b\0b"], "visitors[1]"),
        (["ann", "\ud800"], "visitors[1]"),
        (["ann", 7], "visitors[1]"),
    ],
)
def test_a_bad_visitor_is_named_and_nobody_is_stored(api, refusal, visitors, field):
    api.create(start=True)

    assert refusal(api.post("experiments/hero/assign", {"visitors": visitors}))[:2] == (400, field)
    assert not Exposure.objects.exists()


@pytest.mark.parametrize("settings", [{}, {"start": True, "assigned_by": "browser"}])
def test_a_draft_or_the_snippets_experiment_is_refused(api, refusal, settings):
    api.create(**settings)

    assert refusal(api.post("experiments/hero/assign", {"visitors": ["ann"]}))[0] == 409


def test_requests_at_once_agree_with_each_other_and_with_decide(api, server):
    api.create(start=True)

    def send(_):
        return server.api.post("/experiments/hero/assign", json={"visitors": ids(8_000)})

    with ThreadPoolExecutor(3) as pool:
        first, *others = (response.json() for response in pool.map(send, range(3)))

    assert others == [first, first]
    assert Exposure.objects.count() == 8_000
    for row in first["assignments"][:10]:
        body = {"experiment": "hero", "visitor": row["visitor"]}
        assert server.api.post("/decide", json=body).json()["variant"] == row["variant"]
