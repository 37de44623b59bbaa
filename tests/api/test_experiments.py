import pytest

from accounts.models import AuditEntry
from experiments.models import Report


def test_a_new_experiment_is_a_server_assigned_draft_with_equal_weights(api):
    made = api.create()

    assert (made["status"], made["assigned_by"], made["mode"]) == ("draft", "server", "fixed")
    assert [(v["key"], v["weight"]) for v in made["variants"]] == [("a", 1), ("b", 1)]
    assert api.get("goals/signup").json()["kind"] == "conversion"
    assert api.get("experiments/hero").json() == made


def test_every_setting_is_stored_and_read_back(api, project):
    project.goals.create(key="unsubscribe", lower_is_better=True)
    settings = {
        "mode": "thompson",
        "assigned_by": "browser",
        "url": "https://shop.example/",
        "targeting": [{"attribute": "device", "operator": "is", "values": ["mobile"]}],
        "traffic": 0.4,
        "group": "checkout",
        "group_share": 0.3,
        "starts_at": "2090-01-01T08:00:00Z",
        "ends_at": "2090-02-01T08:00:00Z",
        "window_days": 14,
        "attributes": ["plan"],
        "context_by": ["device"],
        "min_effect": 0.05,
        "floor": 0.02,
        "ramp_cap": 0.1,
        "warm_up": 500,
        "half_life_days": 30,
        "hypothesis": "Shorter is better.",
        "goals": [{"goal": "unsubscribe", "role": "guardrail", "limit": 0.005}],
    }
    variant = {
        "key": "b",
        "name": "Short",
        "weight": 3,
        "payload": {"price": [9, None]},
        "changes": [{"type": "text", "selector": "h1", "value": "Hi"}],
        "redirect": "",
        "floor": 0.1,
        "prior_rate": 0.05,
        "prior_visitors": 200,
    }
    api.create(**settings, variants=[{"key": "a"}, variant])

    stored = api.get("experiments/hero").json()
    assert {name: stored[name] for name in settings} == settings
    assert stored["variants"][1] == variant


@pytest.mark.parametrize("start", [False, True])
def test_what_was_read_can_be_edited_and_sent_back(api, start):
    read = api.create(start=start, goals=[{"goal": "refund"}])

    edited = api.patch("experiments/hero", {**read, "notes": "Looks good."})

    assert edited.json() == {**read, "notes": "Looks good."}


def test_steps_move_the_status_and_a_repeat_changes_nothing(api):
    api.create()
    steps = ["start", "start", "pause", "pause", "resume", "finish", "finish"]

    statuses = [api.post(f"experiments/hero/{step}").json()["status"] for step in steps]

    assert statuses == ["running"] * 2 + ["paused"] * 2 + ["running"] + ["finished"] * 2


def test_a_step_that_the_status_forbids_is_a_conflict(api, refusal):
    api.create()

    assert refusal(api.post("experiments/hero/pause"))[:2] == (409, None)


def test_the_status_cannot_be_edited(api, refusal):
    api.create()

    response = api.patch("experiments/hero", {"status": "running"})

    assert refusal(response) == (400, "status", "This field is read-only.")


def test_what_a_running_variant_shows_is_locked(api, refusal):
    api.create(start=True)

    response = api.patch("experiments/hero", {"variants": [{"key": "b", "payload": 2}]})

    assert refusal(response)[:2] == (400, "variants[0].payload")


def test_edits_of_the_split_are_listed_newest_first(api):
    api.create(start=True)
    api.patch("experiments/hero", {"variants": [{"key": "b", "weight": 0}, {"key": "c"}]})

    history = api.get("experiments/hero/allocations").json()["results"]

    assert [allocation["weights"] for allocation in history] == [
        {"a": 0.5, "b": 0, "c": 0.5},
        {"a": 0.5, "b": 0.5},
    ]
    assert api.get("experiments/hero/weights").json()["allocations"] == history[:1]


def test_a_guardrail_blocks_a_rollout_until_it_is_overridden(api, refusal):
    api.create(start=True)
    Report.objects.update(harmed={"b": "It raises refunds."})

    blocked = api.post("experiments/hero/finish", {"rollout": "b"})
    forced = api.post("experiments/hero/finish", {"rollout": "b", "override": True})

    assert refusal(blocked)[0] == 409
    assert (forced.json()["status"], forced.json()["rollout"]) == ("finished", "b")
    assert api.get("experiments/hero/weights").json()["default"] == "b"


def test_a_duplicate_is_a_draft_with_the_same_variants(api):
    original = api.create(start=True)

    copy = api.post("experiments/hero/duplicate", {"key": "again"}).json()

    assert (copy["key"], copy["status"]) == ("again", "draft")
    assert copy["variants"] == original["variants"]


def test_only_a_draft_can_be_deleted(api):
    api.create("draft")
    api.create("live", start=True)

    assert api.delete("experiments/draft").status_code == 204
    assert api.get("experiments/draft").status_code == 404
    assert api.delete("experiments/live").status_code == 409


def test_a_project_has_one_holdout_at_a_time(api):
    api.create()
    started = api.post("holdout", {"share": 0.1, "goal": "signup"})

    assert (started.status_code, started.json()["status"]) == (201, "running")
    assert api.post("holdout", {"share": 0.1, "goal": "signup"}).status_code == 409
    assert api.get("experiments?is_holdout=true").json()["results"] == [started.json()]


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ("", ["price", "hero"]),
        ("status=running", ["hero"]),
        ("search=ANCHOR", ["price"]),
        ("archived=true", ["old"]),
    ],
)
def test_the_list_is_filtered(api, query, keys):
    api.create("hero", start=True)
    api.create("price", hypothesis="An anchor helps.")
    api.create("old", archived=True)

    assert [found["key"] for found in api.get(f"experiments?{query}").json()["results"]] == keys


def test_pages_do_not_shift_when_an_experiment_is_added(api):
    for key in "abc":
        api.create(key)

    first = api.get("experiments?limit=2").json()
    api.create("d")
    second = api.client.get(first["next"]).json()

    assert [found["key"] for found in first["results"] + second["results"]] == ["c", "b", "a"]
    assert second["next"] is None


def test_the_list_takes_as_many_queries_for_many_as_for_one(api, django_assert_max_num_queries):
    for key in "abcdef":
        api.create(key, goals=[{"goal": "refund"}])

    with django_assert_max_num_queries(5):
        api.get("experiments")


def test_the_audit_log_names_the_key(api, secret_key):
    api.create()

    entry = AuditEntry.objects.latest("id")
    assert secret_key[:9] in entry.actor
    assert secret_key not in entry.actor
