def test_a_goal_is_created_edited_and_deleted(api):
    made = api.post("goals", {"key": "order", "kind": "value", "server_only": True})
    edited = api.patch("goals/order", {"name": "Revenue"})

    assert made.status_code == 201
    assert edited.json() == {**made.json(), "name": "Revenue"}
    assert api.get("goals").json()["results"] == [edited.json()]
    assert api.delete("goals/order").status_code == 204
    assert api.get("goals").json()["results"] == []


def test_a_mix_creates_its_parts(api):
    api.post("goals", {"key": "reward", "kind": "mix", "parts": {"click": 1, "unsubscribe": -5}})

    assert {goal["key"] for goal in api.get("goals").json()["results"]} == {
        "reward",
        "click",
        "unsubscribe",
    }


def test_a_mix_of_nothing_is_refused_by_name(api, refusal):
    assert refusal(api.post("goals", {"key": "reward", "kind": "mix"}))[:2] == (400, "parts")


def test_a_goal_in_use_cannot_be_deleted(api, refusal):
    api.create()

    assert refusal(api.delete("goals/signup")) == (
        409,
        None,
        "The goal “signup” is used by “Hero”.",
    )
