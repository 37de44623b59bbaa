"""Every change of an experiment or a goal, for the dashboard, admin, API and tasks alike.

`by` names who asked, for the audit log. Bad input raises Django's `ValidationError`, keyed by
field (`variants[1].weight` for a field of a variant); a step that the experiment's state does
not allow raises `StateError`. Either way nothing is changed.
"""

from experiments.lifecycle.copies import duplicate, unused_key
from experiments.lifecycle.editing import create, delete, editable_fields, share, unshare, update
from experiments.lifecycle.goals import delete_goal, save_goal
from experiments.lifecycle.holdout import start_holdout
from experiments.lifecycle.items import change_items, create_ranking
from experiments.lifecycle.states import finish, pause, resume, run_schedule, start
from experiments.lifecycle.transaction import SYSTEM, StateError
from experiments.lifecycle.weights import publish

__all__ = [
    "SYSTEM",
    "StateError",
    "change_items",
    "create",
    "create_ranking",
    "delete",
    "delete_goal",
    "duplicate",
    "editable_fields",
    "finish",
    "pause",
    "publish",
    "resume",
    "run_schedule",
    "save_goal",
    "share",
    "start",
    "start_holdout",
    "unshare",
    "unused_key",
    "update",
]
