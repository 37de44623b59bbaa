"""Code for a developer to paste, with the project's own addresses and keys in it."""

import json
import shlex
from typing import NamedTuple

from django.conf import settings

from experiments.models import Experiment, Goal

SECRET = "$LIFTWISE_KEY"


class Sample(NamedTuple):
    title: str
    code: str


def for_experiment(experiment: Experiment) -> list[Sample]:
    is_app = experiment.assigned_by == Experiment.Assigner.APP
    key = experiment.project.public_key if is_app else SECRET
    goals = experiment.project.goals.filter(key__in=experiment.goal.parts or [experiment.goal.key])
    if experiment.assigned_by == Experiment.Assigner.BROWSER and experiment.variants.exists():
        return [_in_browser(experiment), *(for_goal(goal)[0] for goal in goals)]
    title, path, body = _asking(experiment)
    item = {"item": "ITEM_KEY"} if experiment.mode == Experiment.Mode.RANKING else {}
    events = (_event(goal, SECRET if goal.server_only else key, **item) for goal in goals)
    return [Sample(title, _request(path, body, key)), *events]


def for_goal(goal: Goal) -> list[Sample]:
    options = ', {value: 49.9, id: "A-1001"}' if goal.kind == Goal.Kind.VALUE else ""
    in_browser = Sample(f"Report “{goal}” from a page", f'liftwise.track("{goal.key}"{options});')
    return [_event(goal, SECRET)] if goal.server_only else [in_browser, _event(goal, SECRET)]


def quick_start() -> list[Sample]:
    variants = [{"key": "control"}, {"key": "b"}]
    new = {"key": "checkout", "name": "Checkout", "goal": "order", "variants": variants}
    visit = {"experiment": "checkout", "visitor": "user-42"}
    order = {"events": [{"visitor": "user-42", "goal": "order"}]}
    start = _request("experiments/checkout/start", {}, SECRET)
    return [
        Sample(
            "Create and start an experiment", f"{_request('experiments', new, SECRET)}\n{start}"
        ),
        Sample("Ask which variant to show", _request("decide", visit, SECRET)),
        Sample("Report a conversion", _request("events", order, SECRET)),
    ]


def _in_browser(experiment: Experiment) -> Sample:
    variant = list(experiment.variants.all())[1].key
    return Sample(
        "Act on the variant in your own JavaScript",
        "liftwise.ready(() => {\n"
        f'  if (liftwise.variant("{experiment.key}") === "{variant}") {{\n'
        f'    // Show it. Its payload is liftwise.payload("{experiment.key}").\n'
        "  }\n"
        "});",
    )


def _asking(experiment: Experiment) -> tuple[str, str, object]:
    """The title, path and body of the request that assigns a visitor."""
    own = f"experiments/{experiment.key}"
    if experiment.mode == Experiment.Mode.RANKING:
        return "Ask for a ranked list", f"{own}/rank", {"visitor": "user-42", "count": 5}
    ruled = [rule["attribute"] for rule in experiment.targeting]
    names = [*ruled, *experiment.attributes, *(n for n in experiment.context_by if n != "hour")]
    about = {"attributes": dict.fromkeys(names, "YOUR_VALUE")} if names else {}
    if experiment.assigned_by == Experiment.Assigner.EXTERNAL:
        people = {"visitors": ["user-42", "user-43"], **about}
        return "Assign a list of people", f"{own}/assign", people
    visit = {"experiment": experiment.key, "visitor": "user-42", **about}
    return "Ask which variant to show", "decide", visit


def _event(goal: Goal, key: str, **more: str) -> Sample:
    value = {"value": 49.9, "id": "A-1001"} if goal.kind == Goal.Kind.VALUE else {}
    body = {"events": [{"visitor": "user-42", "goal": goal.key, **value, **more}]}
    return Sample(f"Report “{goal}” through the API", _request("events", body, key))


def _request(path: str, body: object, key: str) -> str:
    return (
        f"curl {settings.LIFTWISE_URL}/api/v1/{path} \\\n"
        f'  -H "Authorization: Bearer {key}" \\\n'
        f"  -H 'Content-Type: application/json' \\\n"
        f"  -d {shlex.quote(json.dumps(body))}"
    )
