"""Code for a developer to paste, with the project's own addresses and keys in it."""

import json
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
    if experiment.assigned_by == Experiment.Assigner.BROWSER:
        return [_in_browser(experiment), *(for_goal(goal)[0] for goal in goals)]
    asking = [
        Sample(title, _request(path, body, key)) for title, path, body in _requests(experiment)
    ]
    return [*asking, *(_event(goal, SECRET if goal.server_only else key) for goal in goals)]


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


def _requests(experiment: Experiment) -> list[tuple[str, str, object]]:
    own = f"experiments/{experiment.key}"
    if experiment.mode == Experiment.Mode.RANKING:
        return [("Ask for a ranked list", f"{own}/rank", {"visitor": "user-42", "count": 5})]
    if experiment.assigned_by == Experiment.Assigner.EXTERNAL:
        return [("Assign a list of people", f"{own}/assign", {"visitors": ["user-42", "user-43"]})]
    visit = {"experiment": experiment.key, "visitor": "user-42"}
    return [("Ask which variant to show", "decide", visit)]


def _event(goal: Goal, key: str) -> Sample:
    value = {"value": 49.9, "id": "A-1001"} if goal.kind == Goal.Kind.VALUE else {}
    body = {"events": [{"visitor": "user-42", "goal": goal.key, **value}]}
    return Sample(f"Report “{goal}” through the API", _request("events", body, key))


def _request(path: str, body: object, key: str) -> str:
    """Only keys go into a command, and no character of a key means anything to a shell."""
    return (
        f"curl {settings.LIFTWISE_URL}/api/v1/{path} \\\n"
        f'  -H "Authorization: Bearer {key}" \\\n'
        f"  -H 'Content-Type: application/json' \\\n"
        f"  -d '{json.dumps(body)}'"
    )
