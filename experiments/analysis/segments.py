"""The primary goal within each segment, corrected for the number of segments."""

from datetime import timedelta

from experiments.analysis.evidence import Evidence
from experiments.analysis.memory import Memory
from experiments.analysis.report import Json, Lineup, Tally
from experiments.analysis.report.results import finding, judge
from experiments.stats.estimate import estimate
from experiments.stats.periods import comparable_variants

# Segments are most of the counts. Past this many cells, the background reads them less often.
MANY_CELLS = 5_000
KEPT_FOR = timedelta(minutes=1)


def recent_segments(evidence: Evidence, memory: Memory, previous: Json) -> list[Json] | None:
    """The previous report's segments, if they are costly and still fresh enough."""
    kept: list[Json] = previous.get("segments", [])
    costly = len(kept) * evidence.table.visitors.size > MANY_CELLS
    fresh = memory.segments_at and evidence.now - memory.segments_at < KEPT_FOR
    return (
        kept if costly and fresh and len(previous["variants"]) == len(evidence.variants) else None
    )


def segments(evidence: Evidence, last_day: int | None = None) -> list[Json]:
    tallies = {}
    for segment, table in evidence.segments.items():
        tally = table.tally(evidence.primary)
        tally = tally if last_day is None else tally.during(table.days <= last_day)
        if tally.sample.visitors.any():
            tallies[segment] = tally
    parts = [_segment(each, evidence.lineup, tallies[each], len(tallies)) for each in tallies]
    return sorted(parts, key=lambda part: (part["name"], -part["visitors"]))


def _segment(segment: str, lineup: Lineup, tally: Tally, tests: int) -> Json:
    sample, verdict = tally.sample, judge(lineup, tally, tests)
    visitors, conversions = sample.visitors.sum(0), sample.conversions.sum(0)
    mean = estimate(sample, bool(lineup.weights_changed)).mean
    comparable = comparable_variants(sample.visitors)
    comparable = comparable & comparable[0]
    variants = []
    for k, key in enumerate(lineup.keys):
        shown = finding(k, verdict, comparable[k])
        has_lift = shown["lift_bounds"] is not None and mean[0] > 0
        variants.append(
            {
                "key": key,
                "visitors": round(visitors[k]),
                "conversions": round(conversions[k]),
                "rate": float(mean[k]) if visitors[k] else None,
                "lift": float(mean[k] / mean[0] - 1) if has_lift else None,
                **shown,
            }
        )
    name, _, value = segment.partition("=")
    return {"name": name, "value": value, "visitors": round(visitors.sum()), "variants": variants}
