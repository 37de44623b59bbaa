"""An experiment's results and raw rows, as files."""

from collections.abc import Callable, Iterator

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, StreamingHttpResponse

from experiments.analysis.refresh import current_report
from experiments.integrations.files import ranking_exports
from experiments.integrations.files.download import FORMATS, Row, download
from experiments.integrations.files.pages import in_pages
from experiments.models import Alias, Event, Experiment, Exposure, sql
from experiments.models.fields import to_datetime
from experiments.models.ranking import Impression

MEASURES = "prob_best prob_beats_control expected_loss p_value weight"


def export(experiment: Experiment, table: str, format: str) -> StreamingHttpResponse:
    """`table` is one of `TABLES`, and `format` one of `FORMATS`."""
    if table not in TABLES or format not in FORMATS:
        raise Http404(f"Exports are {', '.join(TABLES)}, each as {' or '.join(FORMATS)}.")
    header, rows = (RANKING_TABLES if _is_ranking(experiment) else TABLES)[table]
    return download(f"{experiment.key}-{table}", format, header.split(), rows(experiment))


def _is_ranking(experiment: Experiment) -> bool:
    return experiment.mode == Experiment.Mode.RANKING


def _results(experiment: Experiment) -> Iterator[Row]:
    """The primary goal's rows, which carry the verdict, then those of the other goals."""
    report = current_report(experiment)
    for part in (report, *report["goals"]):
        for variant in part["variants"]:
            yield [
                variant["key"],
                variant["name"],
                part["goal"]["key"],
                *(variant[name] for name in ("visitors", "conversions", "uncapped_total", "rate")),
                *(variant["interval"] or [None, None]),
                variant["lift"],
                *(variant["lift_interval"] or [None, None]),
                *(variant.get(name) for name in MEASURES.split()),
                report["verdict"]["summary"] if part is report else None,
            ]


def _exposures(experiment: Experiment) -> Iterator[Row]:
    variants = {variant.position: variant for variant in experiment.variants.all()}
    exposures = Exposure.objects.filter(project_id=experiment.project_id, experiment=experiment)
    rows = exposures.values_list(
        "visitor", "variant", "time", "allocation_id", "segment", "superseded"
    )
    for visitor, position, time, allocation, segment, superseded in in_pages(rows, "visitor"):
        if position not in variants:  # Added since the export began.
            variants[position] = experiment.variants.get(position=position)
        key, name = variants[position].key, str(variants[position])
        yield visitor, key, name, to_datetime(time), allocation, segment, superseded


def _events(experiment: Experiment) -> Iterator[Row]:
    """All events of the experiment's goals by its visitors, under any of their ids."""
    goals = [use.goal for use in experiment.goals.select_related("goal")]
    keys = {key for goal in goals for key in (goal.key, *goal.parts)}
    root = _aliases(experiment).filter(visitor=OuterRef("visitor")).values("root")
    events = Event.objects.filter(project_id=experiment.project_id, goal__in=keys)
    events = events.alias(root=Coalesce(Subquery(root), "visitor")).filter(_took_part(experiment))
    rows = events.values_list("id", "visitor", "goal", "time", "value", "key", "refunds", "item")
    for _, visitor, goal, time, *rest in in_pages(rows, "id"):
        yield visitor, goal, to_datetime(time), *rest


def _links(experiment: Experiment) -> Iterator[Row]:
    aliases = _aliases(experiment).filter(_took_part(experiment))
    for visitor, user, time in in_pages(aliases.values_list("visitor", "user", "time"), "visitor"):
        yield visitor, user, to_datetime(time)


def _aliases(experiment: Experiment) -> QuerySet[Alias]:
    return Alias.objects.filter(project_id=experiment.project_id)


def _took_part(experiment: Experiment) -> Q:
    """Whether a row's `root`, or any id linked to it, was exposed."""
    model = Impression if _is_ranking(experiment) else Exposure
    exposed = model.objects.filter(project_id=experiment.project_id, experiment=experiment)
    linked = _aliases(experiment).filter(
        sql.probe(exposed.filter(visitor=OuterRef("visitor"))), root=OuterRef("root")
    )
    return sql.probe(exposed.filter(visitor=OuterRef("root"))) | sql.probe(linked)


TABLES: dict[str, tuple[str, Callable[[Experiment], Iterator[Row]]]] = {
    "results": (
        "variant name goal visitors conversions total rate rate_low rate_high "
        f"lift lift_low lift_high {MEASURES} verdict",
        _results,
    ),
    "exposures": ("visitor variant name time allocation segment superseded", _exposures),
    "events": ("visitor goal time value id refunds item", _events),
    "links": ("visitor user time", _links),
}
RANKING_TABLES = TABLES | {
    "results": (ranking_exports.RESULTS, ranking_exports.results),
    "exposures": (ranking_exports.IMPRESSIONS, ranking_exports.impressions),
}
