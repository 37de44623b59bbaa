import gzip
import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.utils import timezone

from experiments import lifecycle
from experiments.analysis import counting
from experiments.analysis.refresh import refresh
from experiments.delivery import config, enrolment
from experiments.integrations.email import suppressions
from experiments.models import Alias, Count, Event, Experiment, Exposure, Remnant, sql
from experiments.models.campaign import Campaign, Recipient
from experiments.models.ranking import Impression, ItemCount
from experiments.privacy import projects, retention, visitors
from tests.support.axe import assert_accessible
from tests.support.traffic import ago, expose, feed, identify, track


@pytest.fixture
def experiment(make_experiment):
    return make_experiment()


@pytest.fixture
def ranking(make_experiment):
    """Ann saw the list 100 days ago and chose from it; Bob saw it today."""
    made = make_experiment("shelf", variants=(), mode="ranking", start=False)
    shown = {
        "project": made.project,
        "experiment": made,
        "items": f"[{made.items.create(key='tea').pk}]",
    }
    Impression.objects.create(visitor="ann-phone", time=ago(100), **shown)
    Impression.objects.create(visitor="bob", time=ago(0), **shown)
    track(made.project, ["ann-phone"], time=ago(99.9), item="tea")
    track(made.project, ["bob"], "other")
    return made


def totals(experiment):
    report = refresh(experiment)
    assert counting.audit(experiment.project_id).clean
    return [(variant["visitors"], variant["conversions"]) for variant in report["variants"]]


def everything_stored():
    tables = [model._meta.db_table for model in apps.get_models()]
    return str([sql.fetch(f"SELECT * FROM {table}") for table in tables])


def ann(project, experiment):
    expose(experiment, ["ann-phone", "bob"], 1, ago(1), {"device": "mobile"})
    expose(experiment, ["ann-laptop"], 0)
    identify(project, "ann-phone", "ann-user")
    identify(project, "ann-laptop", "ann-user")
    track(project, ["ann-user", "bob"], value=5)


def test_an_export_has_every_row_of_one_visitor_and_no_other(project, experiment, ranking):
    ann(project, experiment)
    found = visitors.export(project, by="tests", visitor="ann-laptop")
    assert found["ids"] == ["ann-laptop", "ann-phone", "ann-user"]
    assert [(e["experiment"], e["variant"]) for e in found["exposures"]] == [
        ("headline", "a"),
        ("headline", "b"),
    ]
    assert [event["value"] for event in found["events"]] == [None, 5]
    assert found["impressions"][0]["items"] == ["tea"]
    assert "bob" not in str(found)


def test_erasing_leaves_no_trace_and_counts_that_equal_a_recount(
    project, other_project, experiment, ranking
):
    ann(project, experiment)
    assert totals(experiment) == [(0, 0), (2, 2)]
    assert visitors.erase(project, by="tests", visitor="ann-user") == 7
    assert totals(experiment) == [(0, 0), (1, 1)]
    assert ItemCount.objects.values_list("impressions", "conversions").get() == (1, 0)
    assert "ann-" not in everything_stored()
    assert visitors.erase(other_project, by="tests", visitor="bob") == 0
    assert "bob" in everything_stored()


def test_an_erased_address_takes_its_visitor_along_and_stays_suppressed(project, experiment):
    digest = suppressions.digest_of(project.pk, "ann@example.com")
    campaign = Campaign.objects.create(experiment=experiment)
    Recipient.objects.create(
        campaign=campaign, visitor="r1", digest=digest, address="ann@example.com"
    )
    ann(project, experiment)
    identify(project, "r1", "ann-phone")
    visitors.erase(project, by="tests", address="Ann@Example.com")
    assert "ann-" not in everything_stored()
    assert "ann@" not in everything_stored()
    assert project.suppressions.get().digest == digest


def test_the_api_exports_and_erases(server, project, experiment):
    ann(project, experiment)
    person = {"visitor": "ann-user"}
    assert len(server.api.post("/visitors/export", json=person).json()["links"]) == 2
    assert server.api.post("/visitors/erase", json=person).json() == {"erased": 5}
    assert server.api.post("/visitors/erase", json={}).status_code == 400


def expire(project, days=30):
    retention.set_retention(project, days, by="tests")
    retention.expire(project.pk)


def test_retention_keeps_reports_and_variants_and_counts_nobody_twice(project, experiment, ranking):
    old = feed(experiment, [10, 10], [2, 4], days_ago=100)
    feed(experiment, [5, 5], [1, 1], days_ago=3)
    before = totals(experiment)
    expire(project)
    assert Event.objects.filter(goal="signup").count() == 2
    assert Impression.objects.get().visitor == "bob"
    assert ItemCount.objects.values_list("impressions", "conversions").get() == (2, 1)

    loaded = config.load(project.pk)
    asks = [enrolment.Ask(loaded.experiments["headline"], visitor) for visitor in old[1]]
    assert {decision.variant for decision in enrolment.decide(loaded, asks)} == {"b"}
    expose(experiment, ["new-phone"])
    identify(project, "new-phone", old[1][0])
    track(project, old[1])
    counting.repair(project.pk)
    assert totals(experiment) == before


def test_no_goal_is_added_or_redefined_over_sealed_periods(project, experiment):
    feed(experiment, [3, 3], [1, 2], days_ago=100)
    expire(project)
    with pytest.raises(ValidationError, match="retention time"):
        lifecycle.update(experiment, by="tests", goals=[{"goal": "order"}])
    with pytest.raises(ValidationError, match="retention time"):
        lifecycle.save_goal(project, experiment.goal, by="tests", kind="value")


def test_retention_keeps_the_history_that_cuped_has_used(project, experiment):
    track(project, ["ann"], time=ago(40))
    expose(experiment, ["ann"], time=ago(20))
    expire(project)
    track(project, ["ann"], time=ago(19))
    assert totals(experiment)[0] == (1, 1)
    assert Event.objects.count() == 1
    assert Count.objects.get(goal="signup").before > 0


def test_retention_waits_for_an_open_conversion_window(project, make_experiment):
    slow = make_experiment(window_days=90)
    expose(slow, ["ann"], time=ago(60))
    expire(project)
    track(project, ["ann"])
    assert totals(slow)[0] == (1, 1)


def test_an_experiment_that_ended_long_ago_keeps_only_its_report(project, experiment):
    old = feed(experiment, [3, 3], [1, 2], days_ago=100)
    identify(project, old[0][2], old[1][2])
    Alias.objects.update(time=ago(99))
    lifecycle.finish(experiment, by="tests")
    Experiment.objects.update(finished_at=timezone.now() - timedelta(days=90))
    before = totals(experiment)
    expire(project)
    assert totals(experiment) == before
    assert not any(visitor in everything_stored() for visitor in old[0] + old[1])


def test_a_project_exports_whole_and_without_secrets(signed_in, project, experiment, ranking):
    ann(project, experiment)
    token = lifecycle.share(experiment, by="tests")
    response = signed_in.post(f"/p/{project.pk}/settings/privacy/export/")
    text = gzip.decompress(b"".join(response.streaming_content)).decode()
    tables = [json.loads(line)["table"] for line in text.splitlines()]
    counts = [tables.count(name) for name in ("experiments", "exposures", "events", "impressions")]
    assert counts == [2, 3, 4, 2]
    assert token not in text


def test_deleting_a_project_removes_its_rows_and_no_others(
    signed_in_page, server, project, other_project, experiment, ranking, make_experiment
):
    ann(project, experiment)
    counting.catch_up(project.pk)
    feed(make_experiment(project=other_project), [1, 1], [1, 0])
    signed_in_page.goto(f"/p/{project.pk}/settings/privacy/")
    assert_accessible(signed_in_page)
    for name in ("Wrong", "Shop"):
        assert server.api.get("/experiments").status_code == 200
        signed_in_page.get_by_label("Type the project's name").fill(name)
        with signed_in_page.expect_navigation():
            signed_in_page.get_by_role("button", name="Delete the project").click()
    assert server.api.post("/events", json={"events": []}).status_code == 401

    Remnant.objects.update(deleted_at=timezone.now() - 2 * projects.STRAGGLERS)
    projects.sweep(project.pk)
    assert "ann-" not in everything_stored()
    assert not Remnant.objects.exists()
    assert (Exposure.objects.count(), Count.objects.count()) == (2, 3)


def test_a_recipient_s_id_reveals_no_address_to_another_tenant(project, other_project, experiment):
    campaign = Campaign.objects.create(experiment=experiment)
    Recipient.objects.create(campaign=campaign, visitor="r1", address="ann@example.com")
    assert len(visitors.export(project, by="tests", visitor="r1")["email"]) == 1
    assert visitors.export(other_project, by="tests", visitor="r1")["email"] == []
