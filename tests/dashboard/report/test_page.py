import pytest
from django.urls import reverse
from playwright.sync_api import expect

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from tests.support.axe import assert_accessible
from tests.support.traffic import feed, track

HOSTILE = '</title><script>alert("x")</script>'


def address(experiment):
    return reverse("experiment", args=[experiment.project_id, experiment.key])


def shared_address(experiment):
    return reverse("shared-report", args=[lifecycle.share(experiment, by="tests")])


@pytest.fixture
def busy(make_experiment, project):
    """A bandit with every part of a report."""
    lifecycle.save_goal(project, by="tests", key="revenue", kind="value")
    lifecycle.save_goal(project, by="tests", key="error", lower_is_better=True)
    bandit = make_experiment(
        variants=["a", "b", {"key": "c", "name": HOSTILE}],
        mode="thompson",
        floor=0.2,
        goals=[{"goal": "revenue"}, {"goal": "error", "role": "guardrail"}],
        notes="Only for the team",
    )
    segment = {"device": "mobile", "source": "search"}
    first, second, third = feed(bandit, [600] * 3, [30, 90, 35], days_ago=1, segment=segment)
    track(project, first[:20] + second[:30] + third[:20], "revenue", value=25)
    track(project, first[:5] + third[:70], "error")
    refresh(bandit)
    feed(bandit, [20, 60, 20], [1, 9, 1], segment=segment)
    refresh(bandit)
    return bandit


def test_opens_with_the_verdict_and_offers_the_next_step(signed_in, busy):
    html = signed_in.get(address(busy)).text
    assert html.index("“b” beats every other variant") < html.index('<table class="results"')
    assert "finish/?rollout=b" in html
    assert "$500.00" in html
    assert HOSTILE not in html


def test_a_draft_leads_to_its_launch_page(signed_in, make_experiment):
    assert signed_in.get(address(make_experiment(start=False))).url.endswith("/launch/")


def test_another_tenants_report_is_not_found(client, outsider, make_experiment):
    client.force_login(outsider)
    assert client.get(address(make_experiment())).status_code == 404


@pytest.mark.parametrize(
    "fields", [{}, {"mode": "thompson", "context_by": ["device"]}, {"planned_visitors": 100}]
)
@pytest.mark.parametrize("visitors", [[0, 0], [0, 1], [60, 60]])
def test_little_data_shows_no_winner_and_no_broken_number(
    signed_in, make_experiment, fields, visitors
):
    experiment = make_experiment(**fields)
    feed(experiment, visitors, [0, min(visitors[1], 1)], days_ago=9)
    refresh(experiment)
    report = signed_in.get(address(experiment)).text.partition('id="report"')[2]
    assert not [word for word in ("Winner", "nan", "inf%", ">None<") if word in report]


def test_the_shared_page_is_read_only_and_can_be_revoked(client, busy):
    link = shared_address(busy)
    response = client.get(link)
    assert "beats every other variant" in response.text
    assert not [word for word in ("<form", "/p/", "Only for the team") if word in response.text]
    assert response["X-Robots-Tag"] == "noindex"
    assert client.post(link).status_code == 405
    lifecycle.unshare(busy, by="tests")
    assert client.get(link).status_code == 404


def test_an_unchanged_report_is_not_sent_again(signed_in, make_experiment):
    experiment = make_experiment()
    version = signed_in.get(address(experiment)).context["version"]
    refresh(experiment)
    assert signed_in.get(address(experiment), {"since": version}).status_code == 204


def test_updates_by_itself_and_keeps_the_readers_place(signed_in_page, busy):
    page, problems = signed_in_page, []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.goto(address(busy))
    page.get_by_text("How to read this report").press("Enter")
    feed(busy, [2, 6, 2], [0, 1, 0])
    refresh(busy)
    expect(page.locator(".figures")).to_contain_text("1,910")
    expect(page.get_by_text("How to read this report")).to_be_focused()
    expect(page.get_by_text("It is not proof")).to_be_visible()
    assert not problems
    assert_accessible(page)


def test_a_hundred_variants_stay_readable(server, page, make_experiment):
    experiment = make_experiment(variants=[f"subject-{n}" for n in range(100)])
    feed(experiment, [20] * 100, [1] * 99 + [9])
    page.goto(server.url + shared_address(experiment))
    names = page.locator("#variants tbody th")
    expect(names).to_have_count(100)
    expect(names.nth(1)).to_contain_text("subject-99")
    expect(page.locator(".curves .line")).to_have_count(8)
    assert_accessible(page)


def test_who_gets_what_is_shown_for_each_context(signed_in_page, make_experiment):
    bandit = make_experiment(mode="thompson", context_by=["device", "source"])
    feed(bandit, [500, 500], [90, 20], segment={"context": "mobile|search"})
    feed(bandit, [400, 400], [15, 70], segment={"context": "desktop|"})
    refresh(bandit)
    signed_in_page.goto(address(bandit))
    expect(signed_in_page.locator("#contexts tbody th")).to_have_text(
        ["mobile · search", "desktop · Not known"]
    )
    expect(signed_in_page.locator("[data-label='Best so far']")).to_have_text(["a", "b"])
    assert_accessible(signed_in_page)
