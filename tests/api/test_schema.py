import os
import re

import pytest
import schemathesis
from django.core.management import call_command
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.delivery.http import Route
from tests.support.axe import assert_accessible

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))  # For each operation.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# Writes to these name a host or contact one, and a made-up host must never be looked up.
REACHES_OUT = re.compile(r"/api/v1/(webhooks|mail-server|campaigns/\{key\}/(test|send))")


def test_the_schema_is_valid_openapi(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")


def test_every_lean_route_of_the_api_is_in_the_schema(client):
    from liftwise.asgi import ENDPOINTS

    routes = {e.path for e in ENDPOINTS if isinstance(e, Route) and "public_key" not in e.path}

    assert "/api/v1/decide" in routes
    assert routes <= client.get("/api/v1/openapi.json").json()["paths"].keys()


def test_the_reference_page_loads_nothing_from_elsewhere(server, page):
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))

    page.goto(f"{server.url}/api/v1/docs")
    page.get_by_text("Choose a visitor's variant").click()
    page.get_by_text("Stores the exposure, unless").wait_for()

    assert [url for url in requested if not url.startswith((server.url, "data:"))] == []
    assert errors == []
    assert_accessible(page)


@pytest.fixture
def keys(server, project, make_experiment):
    """Experiments of every kind, with data, so that made-up requests get past the lookup."""
    make_experiment("draft", start=False)
    make_experiment("classical", planned_visitors=1_000)
    make_experiment("bandit", mode="thompson", context_by=["device"], assigned_by="app")
    make_experiment("signup", goals=[{"goal": "refund", "role": "guardrail"}])
    ranking = lifecycle.create_ranking(
        project, by="tests", key="top", name="Top", goal="signup", items=dict.fromkeys("xy")
    )
    lifecycle.start(ranking, by="tests")
    audience = {"visitors": [str(n) for n in range(50)], "attributes": {"device": "mobile"}}
    for key in ("classical", "bandit", "signup"):
        server.api.post(f"/experiments/{key}/assign", json=audience)
    server.api.post("/experiments/top/rank", json={"visitor": "1", "count": 2})
    server.api.post("/events", json={"events": [{"visitor": "1", "goal": "signup", "item": "x"}]})
    return [each.key for each in project.experiments.all() if refresh(each)]


@pytest.fixture
def schema(server):
    return schemathesis.openapi.from_dict(server.http.get("/api/v1/openapi.json").json())


def call(case, server, secret_key):
    response = case.call(base_url=server.url, headers={"Authorization": f"Bearer {secret_key}"})
    case.validate_response(response, checks=CHECKS)
    return response


def test_every_kind_of_report_fits_the_schema(server, secret_key, schema, keys):
    for path in ("", "/report", "/weights", "/items"):
        for key in keys:
            case = schema[f"/api/v1/experiments/{{key}}{path}"]["GET"].Case(
                path_parameters={"key": key}
            )
            assert call(case, server, secret_key).status_code == 200


def test_made_up_requests_get_no_500_and_no_answer_outside_the_schema(
    server, secret_key, schema, keys
):
    def fuzz(operation):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(
            st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]),
            st.sampled_from(keys),
        )
        def check(case, key):
            if "key" in (case.path_parameters or {}):
                case.path_parameters["key"] = key
            if isinstance(case.body, dict) and "experiment" in case.body:
                case.body["experiment"] = key
            call(case, server, secret_key)

        check()

    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 40
    # Last what ends or deletes an experiment, so that the others meet one that runs.
    operations.sort(key=lambda o: o.method == "delete" or o.path.endswith(("pause", "finish")))
    for operation in operations:
        if operation.method == "get" or not REACHES_OUT.match(operation.path):
            fuzz(operation)
