import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.models import Lease
from experiments.models.lease import HEARTBEAT
from tests.support.pages import url_of
from tests.support.traffic import feed


@pytest.fixture
def listing(signed_in, project):
    return lambda **query: signed_in.get(reverse("experiments", args=[project.pk]), query)


def keys(response):
    return [row.experiment.key for row in response.context["rows"]]


def test_home_leads_to_the_experiments(signed_in, project):
    assert signed_in.get("/").url == reverse("experiments", args=[project.pk])


def test_a_new_project_is_told_how_to_begin(listing):
    assert "Install the tag" in listing().text


def test_a_newcomer_is_offered_the_demo_if_there_is_one(listing, project):
    assert "Explore the demo" not in listing().text
    project.organisation.projects.create(name="Demo", is_demo=True)
    assert "Explore the demo" in listing().text


def test_each_experiment_is_summed_up_in_its_reports_words(listing, make_experiment):
    experiment = make_experiment()
    feed(experiment, [1_500, 1_500], [60, 180])
    summary = refresh(experiment)["verdict"]["summary"]
    page = listing()
    assert page.context["rows"][0].summary == summary
    assert ">Winner<" in page.text
    assert "3,000" in page.text


def test_a_withheld_verdict_is_marked(listing, make_experiment):
    experiment = make_experiment()
    feed(experiment, [200, 900], [10, 45])
    refresh(experiment)
    assert "Verdict withheld" in listing().text


def test_a_failing_check_that_withholds_nothing_asks_for_attention(listing, make_experiment):
    experiment = make_experiment()
    feed(experiment, [300, 300], [30, 30], days_ago=5)
    feed(experiment, [300, 300], [0, 0], days_ago=2)
    refresh(experiment)
    assert "Needs attention" in listing().text


def test_search_needs_every_word_and_looks_in_notes(listing, make_experiment, other_project):
    make_experiment("hero", notes="Spring sale, 100% off")
    make_experiment("footer", hypothesis="Spring links")
    make_experiment("theirs", notes="Spring sale", project=other_project)
    assert keys(listing(q="SPRING sale")) == ["hero"]
    assert keys(listing(q="%")) == ["hero"]


def test_archived_experiments_show_only_in_the_archive(listing, signed_in, make_experiment):
    make_experiment("live")
    old = make_experiment("old", start=False)
    signed_in.post(url_of("experiment-archive", old))
    assert keys(listing()) == keys(listing(show="running")) == ["live"]
    assert keys(listing(show="archived")) == ["old"]
    assert "See 1 in the archive" in listing(q="old").text
    signed_in.post(url_of("experiment-unarchive", old))
    assert keys(listing(show="draft")) == ["old"]


@pytest.mark.parametrize("query", [{"q": "a\0"}, {"show": "x"}, {"page": "x"}, {"page": 99}])
def test_a_mangled_address_shows_the_whole_list(listing, make_experiment, query):
    make_experiment()
    assert keys(listing(**query)) == ["headline"]


def test_queries_do_not_grow_with_the_list(listing, make_experiment):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            listing()
        return len(captured)

    make_experiment()
    few = queries()
    for number in range(26):
        lifecycle.finish(make_experiment(f"e{number}", goal=f"g{number}"), by="", rollout="b")
    assert queries() == few
    assert keys(listing(page=2)) == ["e0", "headline"]


def test_a_banner_says_when_the_tasks_have_stopped(listing):
    assert "Results are not updating" in listing().text
    Lease.take(HEARTBEAT, "worker", 60)
    assert "Results are not updating" not in listing().text
