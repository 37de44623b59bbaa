import csv
import io
import json

import openpyxl
import pytest
from click.testing import CliRunner
from django.urls import reverse
from playwright.sync_api import expect

from experiments.analysis.refresh import refresh
from experiments.integrations.files import pages
from experiments.lifecycle import create_ranking
from experiments.models.ranking import Impression
from liftwise.commands import analyze
from tests.support.traffic import expose, feed, identify, track

NAMES = ['A, "new"', "=1+1"]


@pytest.fixture
def experiment(make_experiment, monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 2)
    return make_experiment(
        variants=[{"key": k, "name": n} for k, n in zip("ab", NAMES, strict=True)]
    )


def url(experiment, table, format="csv"):
    return reverse("export", args=[experiment.project_id, experiment.key, table, format])


def rows(client, experiment, table):
    text = client.get(url(experiment, table)).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_downloaded_results_round_trip_and_a_spreadsheet_shows_text(experiment, signed_in_page):
    feed(experiment, [800, 800], [40, 56])
    refresh(experiment)
    page, files = signed_in_page, {}
    page.goto(reverse("experiment", args=[experiment.project_id, experiment.key]))
    for label in ("CSV", "Excel"):
        link = page.get_by_role("link", name=f"Results ({label})")
        if not link.is_visible():
            page.locator("summary", has_text="Export").click()
        expect(link).to_be_visible()
        with page.expect_download() as download:
            link.click()
        files[label] = download.value.path()

    sheet = openpyxl.load_workbook(io.BytesIO(files["Excel"].read_bytes())).active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(n, "s") for n in NAMES]
    assert ",'=1+1," in files["CSV"].read_text("utf-8-sig")
    for path in files.values():
        result = CliRunner().invoke(analyze.command, [str(path), "--variant=name", "--json"])
        found = [(v["key"], v["conversions"]) for v in json.loads(result.stdout)["variants"]]
        assert found == [('A, "new"', 40), ("=1+1", 56)]


def test_exposures_are_those_of_the_experiment_each_once(experiment, make_experiment, signed_in):
    expose(experiment, ["c", "a", "e"])
    expose(experiment, ["=cmd", "b"], variant=1)
    expose(make_experiment("other"), ["a", "x"], variant=1)
    found = {row["visitor"]: row["variant"] for row in rows(signed_in, experiment, "exposures")}
    assert found == {"a": "a", "c": "a", "e": "a", "'=cmd": "b", "b": "b"}


def test_events_and_links_follow_a_visitor_across_ids(
    experiment, project, other_project, signed_in
):
    expose(experiment, ["laptop", "plain", "member"])
    for visitor, user in [("laptop", "ann"), ("phone", "ann"), ("tab", "member"), ("pc", "bob")]:
        identify(project, visitor, user)
    identify(other_project, "stranger", "plain")
    track(project, ["laptop", "ann", "phone", "plain", "tab", "pc", "bob", "stranger"], value=2.5)
    track(project, ["plain"], goal="unrelated")
    track(other_project, ["plain"])
    events = rows(signed_in, experiment, "events")
    assert sorted(row["visitor"] for row in events) == ["ann", "laptop", "phone", "plain", "tab"]
    assert {(row["goal"], row["value"]) for row in events} == {("signup", "2.5")}
    links = [(row["visitor"], row["user"]) for row in rows(signed_in, experiment, "links")]
    assert links == [("laptop", "ann"), ("phone", "ann"), ("tab", "member")]


def test_results_include_the_other_goals(make_experiment, signed_in):
    experiment = make_experiment(goals=[{"goal": "share"}])
    feed(experiment, [50, 50], [4, 6], goal="share")
    found = [(r["goal"], r["conversions"]) for r in rows(signed_in, experiment, "results")]
    assert found == [("signup", "0"), ("signup", "0"), ("share", "4"), ("share", "6")]


def test_a_ranking_exports_items_and_impressions(project, signed_in):
    items = dict.fromkeys("ab")
    ranking = create_ranking(project, by="tests", key="top", name="Top", goal="signup", items=items)
    a, b = ranking.items.values_list("id", flat=True)
    shown = {"visitor": "ann", "time": 0, "items": json.dumps([b, a])}
    Impression.objects.create(project=project, experiment=ranking, **shown)
    track(project, ["ann", "bob"], item="b")
    assert {row["item"] for row in rows(signed_in, ranking, "results")} == {"a", "b"}
    places = [(row["position"], row["item"]) for row in rows(signed_in, ranking, "exposures")]
    assert places == [("1", "b"), ("2", "a")]
    assert [(r["visitor"], r["item"]) for r in rows(signed_in, ranking, "events")] == [("ann", "b")]


def test_a_draft_exports_its_variants_with_no_numbers(make_experiment, signed_in):
    found = rows(signed_in, make_experiment(start=False), "results")
    assert [(row["variant"], row["visitors"], row["lift"]) for row in found] == [
        ("a", "0", ""),
        ("b", "0", ""),
    ]


def test_an_unknown_table_or_another_tenants_experiment_is_not_found(
    experiment, signed_in, outsider
):
    assert signed_in.get(url(experiment, "secrets")).status_code == 404
    assert signed_in.get(url(experiment, "events", "pdf")).status_code == 404
    signed_in.force_login(outsider)
    assert signed_in.get(url(experiment, "events")).status_code == 404
