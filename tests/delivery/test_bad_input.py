import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments import lifecycle
from experiments.delivery.commit import Job, commit
from experiments.delivery.http import Call, Route
from experiments.delivery.store import EventRow, add_events
from experiments.models import Event
from tests.support.install import api_client

GOOD = {"visitor": "ann", "goal": "signup"}
DECIDE = {"experiment": "headline", "visitor": "ann"}


def with_bad_row(**fields):
    return json.dumps({"events": [GOOD, GOOD | fields]})


BAD_REQUESTS = [
    ("decide", "{", None, "not valid JSON"),
    ("decide", b'{"visitor": "\xff"}', None, "not valid JSON"),
    ("decide", "[]", None, "Expected object"),
    ("decide", "[" * 30_000, None, "nested"),
    ("decide", '{"experiment": "headline"}', "visitor", "required"),
    ("decide", json.dumps(DECIDE | {"visitor": ""}), "visitor", "length"),
    ("decide", json.dumps(DECIDE | {"visitor": "x" * 201}), "visitor", "200"),
    ("decide", json.dumps(DECIDE | {"visitor": "a\0"}), "visitor", "NUL"),
    ("decide", json.dumps(DECIDE | {"visitor": "\ud83d"}), "visitor", "surrogate"),
    ("decide", json.dumps(DECIDE | {"exposed": False}), "exposed", "no such field"),
    ("decide", json.dumps(DECIDE | {"attributes": {"a": []}}), "attributes", "got array"),
    ("decide", json.dumps(DECIDE | {"attributes": {"\ud83d": 1}}), "attributes.\ufffd", "NUL"),
    ("identify", '{"visitor": "ann", "user": 7}', "user", "Expected str"),
    ("events", with_bad_row(goal="sign up"), "events[1].goal", "letters"),
    ("events", with_bad_row(id="\0"), "events[1].id", "NUL"),
    ("events", with_bad_row(value=float("nan")), "events[1].value", "finite"),
    ("events", with_bad_row(value=float("inf")), "events[1].value", "finite"),
    ("events", with_bad_row(value=10**400), "events[1].value", "range"),
    ("events", with_bad_row(value=1e300), "events[1].value", "at most"),
    ("events", with_bad_row(time="2026-02-30T10:00:00Z"), "events[1].time", "real time"),
    ("events", with_bad_row(time="2026-02-03T10:00:00"), "events[1].time", "offset"),
    ("events", with_bad_row(time="9999-12-31T23:59:59-12:00"), "events[1].time", "future"),
    ("events", with_bad_row(time="0001-01-01T00:00:00+12:00"), "events[1].time", "2000"),
    ("events", with_bad_row(id="1", refunds="1"), "events[1].id", "of its own"),
    ("events", with_bad_row(refunds="1", value=-5), "events[1].value", "positive"),
    ("events", json.dumps({"events": [GOOD] * 1_001}), "events", "1000"),
]


def test_a_bad_request_names_its_field_and_cause_and_stores_nothing(server, subtests):
    for path, body, field, cause in BAD_REQUESTS:
        with subtests.test(f"{path} {field} {cause}"):
            response = server.api.post(path, content=body)
            [error] = response.json()["errors"]
            assert (response.status_code, error["field"]) == (400, field)
            assert cause in error["message"]
    assert not Event.objects.exists()


def test_an_oversized_body_is_refused_with_or_without_a_declared_length(server):
    assert server.api.post("/decide", content=b" " * 70_000).status_code == 413
    assert server.api.post("/decide", content=iter([b" " * 70_000])).status_code == 413


def test_a_missing_key_and_a_wrong_method_are_named(server):
    anonymous = server.http.post("/api/v1/decide", json=DECIDE)
    assert (anonymous.status_code, anonymous.json()["errors"][0]["field"]) == (401, "authorization")
    assert server.api.get("/decide").headers["allow"] == "POST"


def test_a_retried_event_is_stored_once_even_for_a_goal_not_yet_defined(server):
    events = [{"visitor": "ann", "goal": goal, "id": "order-1"} for goal in ("new", "new", "other")]
    for _ in range(2):
        assert server.api.post("/events", json={"events": events}).status_code == 200
    assert sorted(Event.objects.values_list("goal", flat=True)) == ["new", "other"]


def test_the_public_key_reports_no_server_only_goal_and_no_refund(server, project):
    lifecycle.save_goal(project, by="tests", key="order", server_only=True)
    public, order = api_client(server.url, project.public_key), GOOD | {"goal": "order"}
    for event in (order, GOOD | {"refunds": "1"}):
        assert public.post("/events", json={"events": [event]}).status_code == 403
    assert server.api.post("/events", json={"events": [order]}).status_code == 200
    assert Event.objects.count() == 1


def test_a_request_that_fails_in_its_commit_does_not_fail_the_others(project):
    def handle(config, calls):
        add_events([EventRow(config.id, str(call.data), "signup", 1) for call in calls])
        return [1 / call.data for call in calls]

    route = Route("/test", int, handle, public=True)
    answers = commit([Job(route, project.public_key, None, Call(n, False)) for n in (1, 0, 2, 4)])
    assert answers.pop(1).status == 500
    assert answers == [1, 0.5, 0.25]
    assert sorted(Event.objects.values_list("visitor", flat=True)) == ["1", "2", "4"]


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
attributes = st.dictionaries(st.sampled_from(["url", "source", "plan", "user_agent"]), anything)
SHOWN = DECIDE | {"variant": "a", "allocation": 1}


@st.composite
def damaged(draw, row):
    """A good row with a field or two replaced."""
    names = st.sampled_from([*row, "value", "time", "age", "id", "context"])
    return row | draw(st.dictionaries(names, anything, max_size=2))


@pytest.fixture
def targeted(make_experiment):
    rules = [{"attribute": "url", "operator": "is_not", "values": ["/admin/*"]}]
    settings = {"targeting": rules, "attributes": ["plan"]}
    make_experiment(**settings)
    return make_experiment("page", assigned_by="browser", **settings).allocations.get().pk


@settings(max_examples=100)
@given(data=st.data())
def test_nothing_gives_a_500(server, project, targeted, data):
    extra = {"attributes": data.draw(attributes)}
    shown = SHOWN | extra | {"type": "exposure", "experiment": "page", "allocation": targeted}
    rows = [
        shown,
        GOOD | {"type": "event", "id": "1"},
        {"type": "signal", "kind": "tag", "detail": ""},
    ]
    for path, body in {
        "/decide": data.draw(damaged(DECIDE | extra)),
        "/identify": data.draw(damaged({"visitor": "ann", "user": "bob"})),
        "/events": {"events": [data.draw(damaged(GOOD))]},
        "/exposures": {"exposures": [data.draw(damaged(SHOWN))]},
        f"{server.url}/c/{project.public_key}": {"rows": [data.draw(damaged(r)) for r in rows]},
    }.items():
        assert server.api.post(path, content=json.dumps(body)).status_code < 500


def test_a_large_body_is_read_only_from_a_valid_key_or_sign_in(server, signed_in, secret_key):
    def send(content, **headers):
        return server.http.post("/api/v1/goals", content=content, headers=headers)

    body = b" " * (2**20 + 1)
    for made_up in (
        {"Authorization": "Bearer sk_fake"},
        {"Cookie": "liftwise_session=made0up0"},
    ):
        refused = send(iter([body]), **made_up)
        assert (refused.status_code, refused.headers["connection"]) == (413, "close")
    session = f"liftwise_session={signed_in.session.session_key}"
    for known in ({"Authorization": f"Bearer {secret_key}"}, {"Cookie": session}):
        assert 413 not in {send(content, **known).status_code for content in (body, iter([body]))}
