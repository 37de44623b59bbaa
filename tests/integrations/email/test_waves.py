import csv
import io

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from experiments.integrations.email import drafts, exports, states, suppressions, tracking, waves
from experiments.integrations.email.progress import progress_of
from experiments.models import Exposure
from tests.support.mail import work


@pytest.fixture
def start(make_campaign):
    def start(recipients, **fields):
        states.send(campaign := make_campaign(recipients, channel="export", **fields), by="tests")
        work(campaign)
        return campaign

    return start


def next_wave(campaign):
    states.next_wave(campaign, by="tests")
    work(campaign)
    wave = [wave for wave in progress_of(campaign).waves if wave.opened_at][-1]
    return wave.variants["b"] / wave.size


def rows_of(campaign, number):
    response = exports.export_wave(campaign.waves.get(number=number), "csv")
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@given(st.integers(1, 1_000_000), st.integers(1, 50))
def test_the_waves_add_up_to_the_list(waiting, count):
    for number in range(1, count + 1):
        waiting -= waves.size_of(number, count, waiting)
        assert waiting >= 0
    assert waiting == 0


def test_waves_learn_and_do_not_punish_a_leader_whose_clicks_are_still_to_come(start):
    campaign = start(4_500, wave_count=3)
    for variant, share in enumerate([0.05, 0.25]):
        first = campaign.recipients.filter(wave=1, variant=variant)
        for recipient in first[: int(first.count() * share)]:
            tracking.record(recipient, tracking.CLICK, timezone.now())
    assert next_wave(campaign) > 0.95
    # Pooled, b's 25% is now diluted to about a's 5% by recipients who have not had time to click.
    assert next_wave(campaign) > 0.95


def test_a_wave_is_a_random_sample_of_a_sorted_list(start):
    campaign = start(900, wave_count=2)
    places = [int(row["email"][1:].partition("@")[0]) for row in rows_of(campaign, 1)]
    assert 350 < sum(places) / len(places) < 550


def test_an_export_is_repeatable_counted_and_free_of_the_suppressed(start, project, client):
    campaign = start(12, wave_count=2, subjects=["=1+1", "Hi {{first name}}"])
    work(campaign, 2)
    first = rows_of(campaign, 1)
    assert len(first) == Exposure.objects.count() == 4
    assert client.get(first[0]["link_1"]).status_code == 302
    suppressions.add(project, [first[0]["email"]])
    next_wave(campaign)
    assert rows_of(campaign, 1) == first[1:]
    everyone = first + rows_of(campaign, 2)
    assert len({row["email"] for row in everyone}) == 12
    exposed = dict(Exposure.objects.values_list("visitor", "variant"))
    for row in everyone:
        expected = [("a", "'=1+1"), ("b", f"Hi {row['First name']}")][exposed[row["visitor"]]]
        assert (row["variant"], row["subject"]) == expected
    assert campaign.status == "done"


def test_past_a_plans_limit_the_control_is_sent_and_the_page_says_so(
    project, make_campaign, smtp_server
):
    project.enrolling = False
    project.save()
    campaign = make_campaign(8)
    assert any("enrols nobody" in caution for caution in drafts.cautions(campaign))
    states.send(campaign, by="tests")
    work(campaign)
    assert {smtp_server.message(index)["Subject"] for index in range(8)} == {"Sale"}
