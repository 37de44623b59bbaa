import os
import shutil
import subprocess

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.models import AuditEntry
from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.dashboard import samples
from experiments.dashboard.checklist import checks
from experiments.stats import classical_sample_size, plan
from tests.support.pages import url_of
from tests.support.processes import unavailable
from tests.support.traffic import track

PAGE = "https://example.com/pricing"
HEADLINE = {"key": "b", "changes": [{"type": "text", "selector": "h1", "value": "Hello"}]}


@pytest.fixture
def draft(make_experiment):
    rule = {"attribute": "url", "operator": "is", "values": ["/pricing"]}
    return make_experiment(
        variants=["a", HEADLINE], start=False, assigned_by="browser", url=PAGE, targeting=[rule]
    )


def signal(project, kind, subject="", detail=""):
    values = {"detail": detail, "seen_at": timezone.now()}
    project.signals.update_or_create(kind=kind, subject=subject, defaults=values)


def problems(experiment):
    return [check.title for check in checks(experiment) if not check.ok]


def test_the_checklist_clears_as_each_thing_is_seen(draft, project):
    assert problems(draft) == [
        "The tag has not been seen",
        "Not previewed yet",
        "The goal “signup” has never fired",
    ]
    signal(project, "tag", detail=PAGE)
    signal(project, "selector", "headline/b", "h1")
    track(project, ["ann"])
    assert problems(draft) == ["“b” cannot find an element"]
    signal(project, "selector", "headline/b")
    assert problems(draft) == []


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"targeting": []}, "It runs on every page"),
        ({"url": "https://example.com/about"}, "The rules leave out your own page"),
        ({"variants": [{"key": "a"}, HEADLINE, {"key": "c"}]}, "A variant changes nothing"),
        ({"variants": [{"key": "a"}, {"key": "c", "payload": 1}]}, "No variant changes the page"),
        ({"assigned_by": "server"}, "The audience depends on your code"),
    ],
)
def test_the_checklist_catches_a_test_that_would_misfire(draft, change, problem):
    assert problem not in problems(draft)
    lifecycle.update(draft, by="", **change)
    assert problem in problems(draft)


def test_a_copy_is_warned_of_its_original_and_then_of_the_rollout(draft):
    copy = lifecycle.duplicate(draft, by="")
    alone = problems(copy)
    lifecycle.start(draft, by="")
    assert set(problems(copy)) - set(alone) == {"“Headline” changes the same element"}
    lifecycle.finish(draft, by="", rollout="b")
    assert set(problems(copy)) - set(alone) == {"Everyone already sees “b”"}
    html = {"key": "b", "changes": [{"type": "html", "selector": "h1", "value": "<i>Hi</i>"}]}
    lifecycle.update(copy, by="", variants=[{"key": "a"}, html])
    assert set(problems(copy)) - set(alone) == {"“Headline” would overwrite the new HTML"}
    lifecycle.finish(draft, by="", rollout="a")
    assert problems(copy) == alone


def test_a_redirect_on_the_page_is_named_unless_a_group_keeps_them_apart(draft, make_experiment):
    away = {"key": "b", "redirect": "https://example.com/new"}
    settings = {"assigned_by": "browser", "group": "pricing", "group_share": 0.5}
    alone = problems(draft)
    make_experiment("far", ["a", away], url="https://example.com/about", assigned_by="browser")
    other = make_experiment("near", ["a", away], url=PAGE, **settings)
    assert set(problems(draft)) - set(alone) == {"“Near” runs on the same page"}
    lifecycle.update(draft, by="", **settings)
    assert problems(draft) == alone
    lifecycle.finish(other, by="", rollout="b")
    assert set(problems(draft)) - set(alone) == {"“Near” takes visitors off this page"}


def test_the_duration_counts_only_those_who_take_part(signed_in, draft):
    def estimate():
        typed = {"daily": 2_000, "rate": 5, "lift": 10}
        return signed_in.get(url_of("experiment-launch", draft), typed)

    lifecycle.update(draft, by="", traffic=0.5, group="g", group_share=0.5)
    assert f"Allow {plan(0.05, 0.1, daily_visitors=500).days} days" in estimate().text
    lifecycle.update(draft, by="", planned_visitors=5_000)
    assert "It takes about 10 days" in estimate().text
    lifecycle.update(draft, by="", traffic=0)
    assert "It would never end" in estimate().text


@pytest.mark.parametrize(("orders", "spread"), [([], 1), ([40] * 50, 0), ([10, 90] * 50, 0.8)])
def test_the_duration_of_a_value_goal_allows_for_its_spread(signed_in, draft, orders, spread):
    lifecycle.save_goal(draft.project, draft.goal, by="", kind="value")
    for value in orders:
        track(draft.project, ["ann"], value=value)
    typed = {"daily": 2_000, "rate": 5, "lift": 2}
    planned = signed_in.get(url_of("experiment-launch", draft), typed).context["duration"].plan
    # Revenue per visitor, when 5% of them place an order whose mean is 1.
    deviation = (0.05 * (1 + spread**2) - 0.05**2) ** 0.5
    expected = classical_sample_size(0.05, 0.02, deviation=deviation)
    assert planned.classical_visitors == pytest.approx(expected, rel=0.02)


def test_a_variants_error_shows_as_text_until_dismissed(signed_in, draft, project):
    signal(project, "error", "headline/b", "<b>oops</b> is not defined")
    assert "&lt;b&gt;oops" in signed_in.get(url_of("experiment-variants", draft)).text
    assert (
        "oops" not in signed_in.post(url_of("experiment-dismiss-errors", draft), follow=True).text
    )


def test_the_install_page_names_a_refused_site_until_it_is_allowed(signed_in, project):
    def page(*allowed):
        project.allowed_origins = list(allowed)
        project.save()
        return signed_in.get(reverse("install", args=[project.pk])).text

    signal(project, "origin", detail="https://new.example.com")
    assert "A site was refused" in page("https://example.com")
    assert "A site was refused" not in page("https://example.com", "https://new.example.com")


def test_the_install_page_asks_whether_visitors_must_consent(signed_in, project):
    for answer, required in (("yes", True), ("maybe", True), ("no", False)):
        signed_in.post(reverse("install", args=[project.pk]), {"consent": answer})
        project.refresh_from_db()
        assert project.requires_consent == required
    assert AuditEntry.objects.filter(action__contains="requires_consent").count() == 2


def test_a_reported_page_that_is_no_web_address_is_never_a_link(signed_in, project):
    signal(project, "tag", detail="javascript:alert(1)")
    assert 'href="javascript' not in signed_in.get(reverse("install", args=[project.pk])).text


def run(listed, secret_key):
    if not shutil.which("curl"):
        unavailable("curl is not installed.")
    script = "\n".join(sample.code for sample in listed).replace("curl ", "curl --fail-with-body ")
    environment = {"PATH": os.environ["PATH"], "LIFTWISE_KEY": secret_key}
    subprocess.run(["sh", "-ec", script], env=environment, check=True)


@pytest.mark.parametrize("assigner", ["server", "app", "external"])
def test_each_assigners_sample_runs_as_pasted(server, secret_key, make_experiment, assigner):
    rule = {"attribute": "it's", "operator": "is_set"}
    experiment = make_experiment(assigned_by=assigner, targeting=[rule])
    run(samples.for_experiment(experiment), "" if assigner == "app" else secret_key)
    assert sum(variant["conversions"] for variant in refresh(experiment)["variants"]) == 1


def test_the_quick_start_runs_as_pasted(server, secret_key, project):
    run(samples.quick_start(), secret_key)
    variants = refresh(project.experiments.get())["variants"]
    assert sum(variant["conversions"] for variant in variants) == 1
