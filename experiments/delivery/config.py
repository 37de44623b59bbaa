"""What the visitor's path needs to know of a project, read once per change of its version."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from accounts.models import Project
from experiments.models import Allocation, Experiment, Variant
from experiments.models.changes import Change, Trigger, parse_changes, parse_trigger
from experiments.models.fields import to_micros
from experiments.models.rules import Rule, parse_rules


@dataclass(frozen=True, slots=True)
class AllocationConfig:
    id: int
    weights: list[float]  # By position. Variants added later are absent.


@dataclass(frozen=True, slots=True)
class VariantConfig:
    key: str
    position: int
    payload: Any
    changes: tuple[Change, ...]
    redirect: str


@dataclass(frozen=True, slots=True)
class Group:
    """The experiment takes visitors whose draw for the group's name lies in [start, end)."""

    name: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class ExperimentConfig:
    id: int
    key: str
    salt: str
    mode: str
    status: str
    assigned_by: str
    is_holdout: bool
    url: str
    traffic: float
    targeting: tuple[Rule, ...]
    group: Group | None
    attributes: list[str]
    context_by: list[str]
    variants: list[VariantConfig]
    rollout: VariantConfig | None
    allocations: dict[str, AllocationConfig]  # In force, by context. None once finished.
    started_at: int | None
    finished_at: int | None

    def variant(self, key: str) -> VariantConfig | None:
        return next((variant for variant in self.variants if variant.key == key), None)


@dataclass(frozen=True, slots=True)
class GoalConfig:
    key: str
    kind: str
    trigger: Trigger | None
    server_only: bool


@dataclass(frozen=True, slots=True, eq=False)
class ProjectConfig:
    id: int
    version: str
    public_key: str
    secret_keys: dict[str, bool]  # The digest of each, and whether it can write.
    allowed_origins: frozenset[str]
    domains: list[str]
    requires_consent: bool
    enrolling: bool
    goals: dict[str, GoalConfig]
    experiments: dict[str, ExperimentConfig]  # Drafts too. Oldest first.
    holdout: ExperimentConfig | None  # Also in `experiments`. None unless it is running.
    # Room for what is worked out from this version, and should be dropped with it.
    memo: dict[Any, Any] = field(default_factory=dict)

    def holds_back(self, experiment: ExperimentConfig) -> bool:
        """Whether the held-out go without this rollout: it came in the time that they measure."""
        return bool(self.holdout and (experiment.finished_at or 0) > (self.holdout.started_at or 0))

    def allows(self, origin: str) -> bool:
        return not self.allowed_origins or origin.lower() in self.allowed_origins


def load(project_id: int) -> ProjectConfig:
    """Raises Project.DoesNotExist."""
    while True:
        config = _read(Project.objects.get(pk=project_id))
        # A change that commits between the queries would leave a mix of two versions.
        if Project.objects.filter(pk=project_id, config_version=config.version).exists():
            return config


def _read(project: Project) -> ProjectConfig:
    allocations: dict[int, dict[str, AllocationConfig]] = defaultdict(dict)
    live = project.experiments.filter(status__in=("running", "paused"))
    for row in Allocation.objects.filter(experiment__in=live).current():
        allocations[row.experiment_id][row.context] = AllocationConfig(row.pk, row.weights)
    experiments = {
        experiment.key: _experiment(experiment, allocations[experiment.pk])
        for experiment in project.experiments.prefetch_related("variants").order_by("id")
    }
    holdouts = (e for e in experiments.values() if e.is_holdout and e.status == "running")
    return ProjectConfig(
        id=project.pk,
        version=project.config_version,
        public_key=project.public_key,
        secret_keys=dict(project.keys.filter(revoked_at=None).values_list("digest", "can_write")),
        allowed_origins=frozenset(project.allowed_origins),
        domains=project.domains,
        requires_consent=project.requires_consent,
        enrolling=project.enrolling,
        goals={
            goal.key: GoalConfig(goal.key, goal.kind, parse_trigger(goal.trigger), goal.server_only)
            for goal in project.goals.all()
        },
        experiments=experiments,
        holdout=next(holdouts, None),
    )


def _experiment(row: Experiment, allocations: dict[str, AllocationConfig]) -> ExperimentConfig:
    variants = {variant.pk: _variant(variant) for variant in row.variants.all()}
    group = Group(row.group, row.group_start, row.group_start + row.group_share)
    return ExperimentConfig(
        id=row.pk,
        key=row.key,
        salt=row.salt,
        mode=row.mode,
        status=row.status,
        assigned_by=row.assigned_by,
        is_holdout=row.is_holdout,
        url=row.url,
        traffic=row.traffic,
        targeting=parse_rules(row.targeting),
        group=group if row.group else None,
        attributes=row.attributes,
        context_by=row.context_by,
        variants=list(variants.values()),
        rollout=variants.get(row.rollout_id or 0),
        allocations=allocations,
        started_at=to_micros(row.started_at) if row.started_at else None,
        finished_at=to_micros(row.finished_at) if row.finished_at else None,
    )


def _variant(row: Variant) -> VariantConfig:
    return VariantConfig(
        row.key, row.position, row.payload, parse_changes(row.changes), row.redirect
    )
