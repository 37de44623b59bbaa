from experiments.models import campaign, ranking, webhook
from experiments.models.alias import Alias
from experiments.models.allocation import Allocation
from experiments.models.backlog import Backlog, Ledger
from experiments.models.count import Count, Segment
from experiments.models.event import Event
from experiments.models.experiment import Experiment
from experiments.models.exposure import Conflict, Exposure
from experiments.models.goal import ExperimentGoal, Goal
from experiments.models.lease import Lease, tasks_are_running
from experiments.models.notice import Notice
from experiments.models.outcome import Outcome
from experiments.models.report import Report
from experiments.models.retention import Remnant, Retention
from experiments.models.signal import Signal
from experiments.models.variant import Variant

__all__ = [
    "Alias",
    "Allocation",
    "Backlog",
    "Conflict",
    "Count",
    "Event",
    "Experiment",
    "ExperimentGoal",
    "Exposure",
    "Goal",
    "Lease",
    "Ledger",
    "Notice",
    "Outcome",
    "Remnant",
    "Report",
    "Retention",
    "Segment",
    "Signal",
    "Variant",
    "campaign",
    "ranking",
    "tasks_are_running",
    "webhook",
]
