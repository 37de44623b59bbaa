"""Which events a caller may report."""

from experiments.delivery.config import ProjectConfig
from experiments.delivery.refusal import Refusal
from experiments.delivery.store import EventRow


def checked(config: ProjectConfig, row: EventRow, *, secret: bool) -> EventRow:
    """An event for a goal that is not defined yet is kept: it counts once the goal is."""
    goal = config.goals.get(row.goal)
    if goal and goal.server_only and not secret:
        raise Refusal(403, "goal", f"“{row.goal}” is server-only. Report it with a secret key.")
    if goal and goal.kind == "mix":
        raise Refusal(400, "goal", f"“{row.goal}” is a mix. Report the goals that it is made of.")
    if row.refunds is not None:
        if not secret:
            raise Refusal(403, "refunds", "Only a secret key can report a refund.")
        if row.refunds == row.key:
            raise Refusal(400, "id", "A refund needs an id of its own, not that of its purchase.")
        if (row.value or 0) < 0:
            raise Refusal(400, "value", "Give the amount refunded as a positive number.")
    return row if secret else row._replace(public=True)
