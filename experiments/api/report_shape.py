"""The report, as the OpenAPI schema describes it. `experiments.analysis.report` builds it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Interval = tuple[float, float]
Standing = Literal["control", "better", "worse", "negligible", "undecided", "no_data"]


class ReportGoal(Struct):
    key: str
    name: str
    kind: str
    lower_is_better: bool
    cap: Annotated[float | None, Meta(description="The most that one visitor's total counts.")]
    cuped_gain: float | None
    adjusted: Annotated[bool, Meta(description="Whether variants are compared within periods.")]


class ReportVariant(Struct):
    """Numbers are not rounded, and one that does not exist is null."""

    key: str
    name: str
    visitors: int
    conversions: int
    rate: Annotated[float | None, Meta(description="The posterior mean.")]
    interval: Interval | None
    prob_best: float | None
    prob_beats_control: float | None
    expected_loss: float | None
    lift: float | None
    lift_interval: Interval | None
    p_value: Annotated[float | None, Meta(description="Against the control, valid at every look.")]
    weight: float | None
    standing: Standing
    total: Annotated[float | None, Meta(description="Of a value goal, after the cap.")]
    uncapped_total: float | None
    retired: bool


class Verdict(Struct):
    state: Literal["collecting", "winner", "worse", "negligible", "withheld", "inconclusive"]
    winner: str | None
    summary: Annotated[str, Meta(description="One plain sentence.")]
    leader: str | None
    beats_all: Annotated[bool, Meta(description="Whether the winner beats every other variant.")]
    visitors_needed: float | None
    days_left: float | None


class HealthCheck(Struct):
    check: str
    ok: bool
    withholds: Annotated[bool, Meta(description="Whether this failure withholds the verdict.")]
    message: str


class OtherGoalResults(Struct):
    role: Literal["secondary", "guardrail"]
    limit: float | None
    goal: ReportGoal
    variants: list[ReportVariant]


class SegmentVariant(Struct):
    key: str
    visitors: int
    conversions: int
    rate: float | None
    lift: float | None
    p_value: Annotated[float | None, Meta(description="Corrected for the number of segments.")]
    standing: Standing


class SegmentResults(Struct):
    name: str
    value: str
    visitors: int
    variants: list[SegmentVariant]


class Report(Struct):
    goal: ReportGoal
    visitors: int
    variants: list[ReportVariant]
    verdict: Verdict
    health: list[HealthCheck]
    goals: list[OtherGoalResults]
    segments: list[SegmentResults]
    harmed: Annotated[dict[str, str], Meta(description="Variants that a guardrail blocks.")]
    experiment: dict[str, Any] | None
    bandit: dict[str, Any] | None
    classical: dict[str, Any] | None
    rate_history: list[dict[str, Any]]
    weight_history: list[dict[str, Any]]


class ItemResults(Struct):
    key: str
    name: str
    impressions: int
    conversions: int
    rate: Annotated[float | None, Meta(description="As it would be in first place.")]
    interval: Interval | None
    mean_position: float | None


class PositionResults(Struct):
    position: int
    impressions: int
    conversions: int
    attention: Annotated[float, Meta(description="An item's rate here, relative to first place.")]


class RankingReport(Struct):
    item_count: int
    lists: int
    impressions: int
    conversions: int
    new_item_rate: float | None
    items: Annotated[list[ItemResults], Meta(description="The best 100.")]
    positions: list[PositionResults]
    verdict: dict[str, Any]
    health: list[HealthCheck]
