"""Request bodies for the reference page, which would otherwise make up nonsense."""

from typing import Any

_CONTEXT = {"context": {"targetingKey": "user-1", "device": "mobile"}}
_ASKED = {"experiment": "checkout", "visitor": "user-1"}

# By operation id.
EXAMPLES: dict[str, dict[str, Any]] = {
    "post_experiments": {
        "key": "checkout",
        "name": "Checkout button",
        "mode": "fixed",
        "goal": "order",
        "variants": [{"key": "control"}, {"key": "green", "payload": {"colour": "#0a7"}}],
    },
    "edit_experiment": {"hypothesis": "Green stands out."},
    "post_finish": {"rollout": "green"},
    "post_duplicate": {"key": "checkout-2"},
    "post_holdout": {"share": 0.05, "goal": "order"},
    "post_goals": {"key": "revenue", "kind": "value", "server_only": True},
    "edit_goal": {"name": "Revenue"},
    "post_assign": {"visitors": ["user-1", "user-2"]},
    "put_items": {"items": [{"key": "mug", "name": "Blue mug"}, {"key": "teapot"}]},
    "edit_items": {"add": [{"key": "bowl"}], "remove": ["teapot"]},
    "post_calculator": {
        "variants": [
            {"key": "a", "visitors": 800, "conversions": 40},
            {"key": "b", "visitors": 800, "conversions": 56},
        ]
    },
    "post_planner": {"rate": 0.05, "lift": 0.1, "daily_visitors": 2000},
    "decide": {**_ASKED, "attributes": {"device": "mobile"}},
    "identify": {"visitor": "anonymous-7", "user": "user-1"},
    "send_events": {"events": [{"visitor": "user-1", "goal": "order", "id": "A-1001"}]},
    "send_exposures": {"exposures": [{**_ASKED, "variant": "green", "allocation": 1}]},
    "rank": {"visitor": "user-1", "count": 5},
    "evaluate_flag": _CONTEXT,
    "evaluate_flags": _CONTEXT,
}


def add_examples(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    operations = {
        op["operationId"]: op for path in result["paths"].values() for op in path.values()
    }
    for name, example in EXAMPLES.items():
        operations[name]["requestBody"]["content"]["application/json"]["example"] = example
    return result
