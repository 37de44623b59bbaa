import base64
import math

import pytest

from experiments.api.bodies import MAX_BODY_BYTES
from experiments.models import Experiment

GOOD = {"key": "hero", "name": "Hero", "goal": "signup", "variants": [{"key": "a"}, {"key": "b"}]}


def with_variant(**fields):
    return {"variants": [{"key": "a"}, {"key": "b", **fields}]}


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"key": "a b"}, "key", "letters"),
        ({"key": 7}, "key", "must be text"),
        ({"name": "x" * 201}, "name", "200"),
        ({"name": "a\0"}, "name", "NUL"),
        ({"name": "\ud800"}, "name", "surrogate"),
        ({"name": None}, "name", "null"),
        ({"mode": "ucb"}, "mode", "not a valid choice"),
        ({"traffic": math.nan}, "traffic", "finite"),
        ({"traffic": "0.5"}, "traffic", "must be a number"),
        ({"traffic": 10**400}, "traffic", "too large"),
        ({"warm_up": 10**30}, "warm_up", "less than"),
        ({"trafic": 0.5}, "trafic", "Did you mean “traffic”?"),
        ({"\ud800": 1}, "\ufffd", "surrogate"),
        ({"starts_at": "2030-02-30T00:00:00Z"}, "starts_at", "format"),
        ({"starts_at": "2030-01-01T09:00:00"}, "starts_at", "offset"),
        ({"ends_at": "0001-01-01T00:00:00+14:00"}, "ends_at", "1970"),
        ({"mode": "thompson", **with_variant(floor=1), "floor": 0.5}, "floor", "above 100%"),
        ({"targeting": [{"attribute": "url"}]}, "targeting", "operator"),
        ({"goals": [{"goal": "signup"}]}, "goals[0].goal", "twice"),
        ({"variants": [{"key": "a"}]}, "variants", "2 to 100"),
        ({"variants": [{"key": "a"}] * 101}, "variants", "100"),
        ({"variants": "ab"}, "variants", "list"),
        ({"variants": [{"key": "a"}, None]}, "variants[1]", "null"),
        ({"variants": [{"key": k, "weight": 0} for k in "ab"]}, "variants", "above 0"),
        (with_variant(key="a"), "variants[1].key", "Two variants"),
        (with_variant(weight=-1), "variants[1].weight", "greater than"),
        (with_variant(weight=True), "variants[1].weight", "must be a number"),
        (with_variant(colour="red"), "variants[1].colour", "no such field"),
        (with_variant(payload={"n": [math.inf]}), "variants[1].payload.n[0]", "finite"),
        (with_variant(payload={"\0": 1}), "variants[1].payload.\ufffd", "NUL"),
        (with_variant(payload="x" * 40_000), "variants[1].payload", "bytes"),
        (with_variant(prior_rate=0, prior_visitors=9), "variants[1].prior_rate", "above 0"),
    ],
)
def test_a_bad_field_is_named_with_its_cause(api, refusal, change, field, cause):
    status, named, message = refusal(api.post("experiments", GOOD | change))

    assert (status, named) == (400, field)
    assert cause in message
    assert not Experiment.objects.exists()


def test_every_missing_field_is_named(api):
    errors = api.post("experiments", {}).json()["errors"]

    assert {error["field"] for error in errors} == {"key", "name", "goal"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"key": ', "not valid JSON"),
        (b'{"key": "\xff"}', "not valid JSON"),
        (b"[]", "must be a JSON object"),
        pytest.param(b"[" * 100_000, "nested", id="very deep"),
        pytest.param(b'{"name":' + b"[" * 900 + b"]" * 900 + b"}", "nested", id="deep"),
    ],
)
def test_a_malformed_body_is_refused(api, refusal, body, cause):
    status, _, message = refusal(api.post("experiments", body))

    assert status == 400
    assert cause in message


def test_a_body_past_the_limit_is_refused(api, refusal):
    status, _, message = refusal(api.post("experiments", b" " * (MAX_BODY_BYTES + 1)))

    assert (status, message) == (413, "The body can be at most 4,000,000 bytes.")


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain", ""])
def test_a_body_is_json_whatever_its_content_type(api, content_type):
    assert api.post("experiments", GOOD, content_type=content_type).status_code == 201


def test_a_body_of_no_stated_length_is_read(server):
    server.api.post("/experiments", json=GOOD)
    server.api.post("/experiments/hero/start")

    chunks = iter([b'{"rollout"', b': "b"}'])
    finished = server.api.post("/experiments/hero/finish", content=chunks)

    assert finished.json()["rollout"] == "b"


@pytest.mark.parametrize("path", ["nothing", "experiments/", "experiments/%00", "../v2/goals"])
def test_an_unknown_path_has_the_same_shape(api, refusal, path):
    assert refusal(api.get(path, headers={"Accept": "text/html"}))[0] == 404


def test_a_wrong_method_names_the_right_one(api, refusal):
    response = api.get("experiments/hero/start")

    assert refusal(response) == (405, None, "This path takes POST, not GET.")
    assert response["Allow"] == "POST"


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("limit=0", "limit"),
        ("state=running", "state"),
        ("search=%00", "search"),
        ("cursor=x", "cursor"),
        ("cursor=" + base64.b64encode(b"p=abc").decode(), "cursor"),
    ],
)
def test_a_bad_query_is_named(api, refusal, query, field):
    assert refusal(api.get(f"experiments?{query}"))[:2] == (400, field)
