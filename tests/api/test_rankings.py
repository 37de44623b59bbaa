from collections import Counter

import numpy as np
import pytest

from accounts.models import ApiKey
from experiments.analysis import counting
from experiments.analysis.ranking import refresh_rankings
from experiments.delivery.config import load
from experiments.delivery.ranking import Rank, rank
from experiments.delivery.store import EventRow, add_events
from experiments.models.fields import now_micros
from experiments.models.ranking import MAX_ITEMS, Impression

ITEMS = "experiments/top/items"


def named(keys):
    return [{"key": key} for key in keys]


def create(api, keys="wxyz", start=True, **settings):
    api.create("top", mode="ranking", goal="click", variants=named(keys), start=start, **settings)


def ranked(server, visitor="ann", count=2, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    body = {"visitor": visitor, "count": count}
    return server.api.post("/experiments/top/rank", json=body, headers=headers)


def items(api):
    return {item["key"]: item for item in api.get(ITEMS).json()["results"]}


def test_each_request_gets_a_fresh_draw_which_is_stored(api, server):
    create(api)

    lists = [tuple(ranked(server).json()["variants"]) for _ in range(30)]

    assert all(len(set(keys)) == 2 for keys in lists)
    assert len(set(lists)) > 3
    report = api.post("experiments/top/refresh").json()
    assert (report["lists"], report["impressions"]) == (30, 60)
    shown = Counter(key for keys in lists for key in keys)
    assert Counter({key: item["impressions"] for key, item in items(api).items()}) == shown


def test_conversions_move_an_item_to_the_top_of_a_running_server(api, server):
    create(api)
    events = [
        {"visitor": f"v{number}", "goal": "click", "item": "y"}
        for number in range(60)
        if "y" in ranked(server, f"v{number}", 4).json()["variants"]
    ]
    server.api.post("/events", json={"events": events})

    report = api.post("experiments/top/refresh").json()

    assert (report["conversions"], report["verdict"]["leader"]) == (60, "y")
    assert {ranked(server, count=1).json()["variants"][0] for _ in range(20)} == {"y"}


def test_the_periodic_task_learns_the_order_despite_the_positions(api, project):
    rates = {"w": 0.03, "x": 0.1, "y": 0.4, "z": 0.2}
    create(api)
    random = np.random.default_rng(0)
    config = load(project.pk)
    asked = [Rank(f"v{number}", 3) for number in range(4_000)]
    lists = rank(config, config.experiments["top"], asked)
    add_events(
        [
            EventRow(project.pk, each.visitor, "click", now_micros(), item=key)
            for each, answer in zip(asked, lists, strict=True)
            for position, key in enumerate(answer.variants, 1)
            if random.random() < rates[key] / position
        ]
    )
    counting.catch_up(project.pk)

    refresh_rankings()

    report = project.experiments.get().report.data
    assert [item["key"] for item in report["items"]] == ["y", "z", "x", "w"]
    assert report["positions"][2]["attention"] == pytest.approx(1 / 3, abs=0.12)


def test_items_come_and_go_at_once_and_keep_their_results(api, server):
    create(api, "x")
    ranked(server)

    api.patch(ITEMS, {"add": [{"key": "café/1", "name": "Café"}], "remove": ["x"]})
    assert ranked(server).json()["variants"] == ["café/1"]

    assert api.send("PUT", ITEMS, {"items": named(["x", "café/1"])}).json() == {"item_count": 2}
    api.post("experiments/top/refresh")
    assert {key: (item["name"], item["impressions"]) for key, item in items(api).items()} == {
        "x": ("x", 1),
        "café/1": ("Café", 1),
    }


def test_a_ranking_takes_the_most_items_and_no_more(api, server, refusal):
    create(api, "")
    api.send("PUT", ITEMS, {"items": named(f"sku-{n}" for n in range(MAX_ITEMS))})

    assert len(set(ranked(server, count=100).json()["variants"])) == 100
    assert refusal(api.patch(ITEMS, {"add": named(["more"])}))[:2] == (400, "items")
    assert api.post("experiments/top/refresh").json()["item_count"] == MAX_ITEMS


@pytest.mark.parametrize("how", [{"start": False}, {"traffic": 0}])
def test_those_who_take_no_part_get_the_items_as_added_and_are_not_counted(api, server, how):
    create(api, "zyx", **how)

    assert ranked(server).json() == {"variants": ["z", "y"], "enrolled": False}
    assert not Impression.objects.exists()


def test_a_ranking_with_no_items_gives_an_empty_list(api, server):
    create(api, "")

    assert ranked(server).json()["variants"] == []
    assert "no items" in api.get("experiments/top/report").json()["verdict"]["summary"]


@pytest.mark.parametrize(("assigned_by", "status"), [("app", 200), ("server", 404)])
def test_the_public_key_reaches_only_an_apps_ranking(api, server, project, assigned_by, status):
    create(api, assigned_by=assigned_by)

    assert ranked(server, key=project.public_key).status_code == status


def test_bad_requests_are_named(api, server, refusal, other_project):
    create(api)
    api.create("hero")

    assert refusal(ranked(server, count=0))[:2] == (400, "count")
    assert refusal(ranked(server, key=ApiKey.issue(other_project, "Theirs")))[0] == 404
    body = {"visitor": "ann", "count": 1}
    assert refusal(server.api.post("/experiments/hero/rank", json=body))[0] == 409
    assert refusal(api.patch("experiments/hero/items", {"add": named("x")}))[0] == 409
    assert refusal(api.patch(ITEMS, {"add": named("x"), "remove": ["x"]}))[:2] == (400, "remove")
    assert refusal(api.patch(ITEMS, {"add": named(["a", "\0"])}))[:2] == (400, "add[1].key")


@pytest.mark.parametrize(
    "setting",
    [{"assigned_by": "browser"}, {"half_life_days": 7}, {"goals": [{"goal": "order"}]}],
)
def test_a_setting_that_would_not_apply_is_refused(api, refusal, setting):
    create(api, start=False)

    assert refusal(api.patch("experiments/top", setting))[:2] == (400, *setting)


def test_a_duplicate_has_the_items_without_their_results(api, server):
    create(api)
    ranked(server)
    api.post("experiments/top/refresh")

    api.post("experiments/top/duplicate", {"key": "again"})

    report = api.get("experiments/again/report").json()
    assert (report["item_count"], report["impressions"]) == (4, 0)


def test_a_goal_that_never_names_an_item_fails_a_health_check(api, project):
    create(api)
    config = load(project.pk)
    rank(config, config.experiments["top"], [Rank(f"v{n}", 4) for n in range(1_500)])

    check = api.post("experiments/top/refresh").json()["health"][0]

    assert not check["ok"]
    assert "`item`" in check["message"]


def test_past_a_plans_limit_only_returning_visitors_are_ranked_for(api, server, project):
    create(api)
    ranked(server, "anon")
    server.api.post("/identify", json={"visitor": "anon", "user": "ann"}).raise_for_status()
    project.enrolling = False
    project.save(update_fields=["enrolling"])

    answers = [ranked(server, visitor).json()["enrolled"] for visitor in ("anon", "new", "ann")]

    assert answers == [True, False, True]
    assert not Impression.objects.filter(visitor="new").exists()
