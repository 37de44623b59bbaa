"""What is worth knowing before an experiment starts. None of it stops the start."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.urls import reverse

from experiments.analysis.report.wording import listed
from experiments.dashboard.same_page import judge_url, neighbours, page_rules, selectors_of
from experiments.models import Event, Experiment, Goal, Signal, Variant
from experiments.models.ranking import Item


@dataclass(frozen=True)
class Check:
    ok: bool
    title: str
    detail: str = ""
    remedy: str = ""
    url: str = ""


def checks(experiment: Experiment) -> Iterator[Check]:
    if experiment.assigned_by == Experiment.Assigner.BROWSER:
        yield _tag(experiment)
        yield _pages(experiment)
        yield _differences(experiment)
        yield from _selectors(experiment)
        yield from _clashes(experiment)
    elif experiment.targeting:
        yield _attributes(experiment)
    if experiment.mode == Experiment.Mode.RANKING:
        yield _items(experiment)
    goal = experiment.goal
    for part in experiment.project.goals.filter(key__in=goal.parts or [goal.key]):
        yield _goal(experiment, part)


def signals_of(experiment: Experiment, kind: str) -> QuerySet[Signal]:
    subjects = [_subject(variant) for variant in experiment.variants.all()]
    return Signal.objects.filter(project=experiment.project_id, kind=kind, subject__in=subjects)


def variant_errors(experiment: Experiment) -> list[tuple[Variant, Signal]]:
    errors = {signal.subject: signal for signal in signals_of(experiment, Signal.Kind.ERROR)}
    return [(v, errors[_subject(v)]) for v in experiment.variants.all() if _subject(v) in errors]


def _subject(variant: Variant) -> str:
    return f"{variant.experiment.key}/{variant.key}"


def _tab(name: str, experiment: Experiment) -> str:
    return reverse(name, args=[experiment.project_id, experiment.key])


def _names(variants: list[Variant]) -> str:
    return listed([str(variant) for variant in variants])


def _tag(experiment: Experiment) -> Check:
    if seen := experiment.project.signals.filter(kind=Signal.Kind.TAG).first():
        return Check(True, "The tag is on your site", f"It was last seen on {seen.detail}")
    detail = "No visit has been reported, so nobody would take part."
    install = reverse("install", args=[experiment.project_id])
    return Check(False, "The tag has not been seen", detail, "Install the tag", install)


def _pages(experiment: Experiment) -> Check:
    rules = page_rules(experiment)
    remedy = "Edit the audience", _tab("experiment-audience", experiment)
    if not rules:
        return Check(False, "It runs on every page", "No rule names a page.", *remedy)
    for finding in judge_url(rules, experiment.url) if experiment.url else ():
        if not finding.holds:
            return Check(False, "The rules leave out your own page", finding.reason, *remedy)
    return Check(True, "It runs where you chose", " and ".join(map(str, rules)))


def _attributes(experiment: Experiment) -> Check:
    names = ", ".join(dict.fromkeys(rule["attribute"] for rule in experiment.targeting))
    detail = f"The rules can be met only if your code sends these attributes: {names}."
    remedy = "Edit the audience", _tab("experiment-audience", experiment)
    return Check(False, "The audience depends on your code", detail, *remedy)


def _items(experiment: Experiment) -> Check:
    if Item.objects.filter(experiment=experiment, active=True).exists():
        return Check(True, "It has items to rank")
    return Check(False, "It has no items yet", "", "Add items", _tab("ranking-items", experiment))


def _differences(experiment: Experiment) -> Check:
    variants = list(experiment.variants.all())
    remedy = "Edit the variants", _tab("experiment-variants", experiment)
    if not any(variant.changes or variant.redirect for variant in variants):
        detail = "Nobody will take part unless your own code calls liftwise.variant."
        return Check(False, "No variant changes the page", detail, *remedy)
    same = [v for v in variants[1:] if not (v.changes or v.redirect or v.payload is not None)]
    if not same:
        return Check(True, "Every variant changes something")
    detail = f"Unless your own code acts on it, nothing is different in {_names(same)}."
    return Check(False, "A variant changes nothing", detail, *remedy)


def _selectors(experiment: Experiment) -> Iterator[Check]:
    signals = {s.subject: s.detail for s in signals_of(experiment, Signal.Kind.SELECTOR)}
    picking = [variant for variant in experiment.variants.all() if selectors_of([variant])]
    remedy = "Edit the variants", _tab("experiment-variants", experiment)
    missing = [variant for variant in picking if signals.get(_subject(variant))]
    for variant in missing:
        selectors = signals[_subject(variant)].replace("\n", ", ")
        detail = f"In its last preview, nothing on the page matched {selectors}"
        yield Check(False, f"“{variant}” cannot find an element", detail, *remedy)
    if unseen := [variant for variant in picking if _subject(variant) not in signals]:
        detail = f"Preview {_names(unseen)} to check that every change finds its element."
        yield Check(False, "Not previewed yet", detail)
    elif picking and not missing:
        yield Check(True, "Every change finds its element", "The previews showed it.")


def _clashes(experiment: Experiment) -> Iterator[Check]:
    for other in neighbours(experiment):
        if other.rollout:
            yield from _rollout_clash(experiment, other, other.rollout)
        elif not experiment.group or other.group != experiment.group:
            yield from _live_clash(experiment, other)


def _rollout_clash(experiment: Experiment, other: Experiment, rollout: Variant) -> Iterator[Check]:
    remedy = "Change that rollout", _tab("experiment-finish", other)
    if rollout.redirect:
        detail = f"Its rollout sends them to {rollout.redirect}, so nobody would take part here."
        yield Check(False, f"“{other}” takes visitors off this page", detail, *remedy)
    rivals = list(experiment.variants.all())[1:]
    if same := [v for v in rivals if v.changes and all(c in rollout.changes for c in v.changes)]:
        detail = f"“{other}” has rolled out the same changes, so the control would show them too."
        yield Check(False, f"Everyone already sees {_names(same)}", detail, *remedy)
    elif kept := selectors_of([rollout], "text") & selectors_of(rivals, "html"):
        detail = f"Its rollout puts its own text back into {', '.join(sorted(kept))}."
        yield Check(False, f"“{other}” would overwrite the new HTML", detail, *remedy)


def _live_clash(experiment: Experiment, other: Experiment) -> Iterator[Check]:
    mine, theirs = experiment.variants.all(), other.variants.all()
    remedy = "Open it", _tab("experiment", other)
    if shared := sorted(selectors_of(mine) & selectors_of(theirs)):
        detail = f"Both change {', '.join(shared)}, which blurs both results. Finish that first."
        yield Check(False, f"“{other}” changes the same element", detail, *remedy)
    elif any(variant.redirect for variant in (*mine, *theirs)):
        detail = "A redirect takes visitors away from the other experiment. Finish that first."
        yield Check(False, f"“{other}” runs on the same page", detail, *remedy)


def _goal(experiment: Experiment, goal: Goal) -> Check:
    if Goal.objects.filter(Event.fired(), pk=goal.pk).exists():
        return Check(True, f"The goal “{goal}” has fired")
    title = f"The goal “{goal}” has never fired"
    if experiment.assigned_by != Experiment.Assigner.BROWSER:
        code = _tab("experiment-code", experiment)
        return Check(False, title, "Your code has to report it.", "See the code", code)
    if goal.trigger:
        detail = "Do it once on your site. Previews and left-out browsers do not count."
        return Check(
            False, title, detail, "Watch events", reverse("events", args=[goal.project_id])
        )
    back = urlencode({"next": _tab("experiment-launch", experiment)})
    url = f"{reverse('goal', args=[goal.project_id, goal.key])}?{back}"
    detail = "Pick a click in the editor, name a page or form, or report it from your code."
    return Check(False, title, detail, "Set up the goal", url)
