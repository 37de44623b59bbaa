from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from experiments.analysis.refresh import refresh
from experiments.integrations.email import links, privacy, states, suppressions, tracking
from experiments.lifecycle import StateError
from experiments.models import Event, Outcome
from experiments.models.campaign import Hit, Recipient, Suppression
from tests.support.browser import USER_AGENT
from tests.support.mail import BODY, an_hour_passes, settle, statuses, work
from tests.support.traffic import identify, track

FIRST, SECOND = r"\d-0", r"\d-1"


@pytest.fixture
def campaign(project, make_campaign, smtp_server):
    project.domains = ["shop.example"]
    project.save()
    campaign = make_campaign(1, f"{BODY} Or https://notshop.example/?to={{{{email}}}}")
    states.send(campaign, by="tests")
    work(campaign)
    an_hour_passes(campaign)
    return campaign


@pytest.fixture
def reader():
    return Client(enforce_csrf_checks=True, headers={"User-Agent": USER_AGENT})


def clicks(campaign):
    settle()
    return sum(row["conversions"] for row in refresh(campaign.experiment)["variants"])


def test_a_click_counts_once_and_names_the_recipient_to_the_own_site_only(
    campaign, smtp_server, reader
):
    visitor = campaign.recipients.get().visitor
    for _ in range(2):
        own = reader.get(smtp_server.link(FIRST))["Location"]
        assert own == f"https://shop.example/sale?utm_source=mail&liftwise_recipient={visitor}#top"
        assert clicks(campaign) == 1
    foreign = reader.get(smtp_server.link(SECOND))["Location"]
    assert foreign == "https://notshop.example/?to=p0%40example.com"


def test_an_open_is_no_click(campaign, smtp_server, reader):
    assert reader.get(smtp_server.link("open")).content.startswith(b"GIF89a")
    assert clicks(campaign) == 0
    assert Event.objects.get().goal == "email_open"


@pytest.mark.parametrize(
    "scan",
    [
        lambda reader, link: reader.head(link),
        lambda reader, link: reader.get(link, headers={"User-Agent": "python-requests/2.32"}),
        lambda reader, link: reader.get(link, headers={"User-Agent": ""}),
        lambda reader, link: reader.get(link, headers={"Sec-Purpose": "prefetch"}),
    ],
)
def test_a_scanner_is_sent_on_but_neither_counted_nor_linked(campaign, smtp_server, reader, scan):
    location = scan(reader, smtp_server.link(FIRST))["Location"]
    assert location == "https://shop.example/sale?utm_source=mail#top"
    assert clicks(campaign) == 0
    assert campaign.recipients.get().scanned
    scan(reader, smtp_server.link(FIRST))  # Some check a link again as it is clicked.
    reader.get(smtp_server.link(FIRST))
    assert clicks(campaign) == 1


def test_a_click_as_the_mail_arrives_is_a_scanners(campaign, smtp_server, reader):
    campaign.recipients.update(sent_at=F("sent_at") + timedelta(hours=2))
    reader.get(smtp_server.link(FIRST))
    assert clicks(campaign) == 0


@pytest.mark.parametrize("other", [SECOND, "unsubscribe"])
@pytest.mark.parametrize(("apart", "counted"), [(0.3, 0), (2, 1)])
def test_several_links_at_once_are_a_scanners(campaign, smtp_server, reader, other, apart, counted):
    reader.get(smtp_server.link(FIRST))
    reader.get(smtp_server.link(other))
    first, second = Hit.objects.order_by("id")
    Hit.objects.filter(pk=second.pk).update(time=first.time + timedelta(seconds=apart))
    assert clicks(campaign) == counted


def test_a_forged_link_is_refused_and_stores_nothing(campaign, smtp_server, reader):
    link, visitor = smtp_server.link(FIRST), campaign.recipients.get().visitor
    for forged in (
        link[:-1] + ("0" if link[-1] != "0" else "1"),
        link[:-5],
        link.replace("-0/", "-1/"),
        link.replace(visitor, links.new_visitor()),
        smtp_server.link("open").replace("open", "unsubscribe"),
        f"{link}%00é",
    ):
        assert reader.get(forged).status_code == reader.post(forged).status_code == 404
    assert not any(model.objects.exists() for model in (Hit, Event, Suppression))


def test_links_and_suppressions_outlive_the_secret_key(campaign, smtp_server, reader, settings):
    project = campaign.experiment.project
    suppressions.add(project, ["gone@example.com"])
    settings.SECRET_KEY = "another-" * 8
    assert reader.get(smtp_server.link(FIRST)).status_code == 302
    assert privacy.export_address(project, "gone@example.com")["suppression"]


@pytest.mark.parametrize("encoding", ["multipart", "urlencoded"])
def test_one_click_unsubscribes_from_later_campaigns(
    campaign, smtp_server, reader, make_campaign, encoding
):
    raw, message = smtp_server.envelopes[0].content, smtp_server.message()
    url = message["List-Unsubscribe"].strip("<>")
    assert f"\r\nList-Unsubscribe: <{url}>\r\n".encode() in raw
    assert reader.get(url).status_code == 200
    assert not Suppression.objects.exists()
    pair = message["List-Unsubscribe-Post"]
    assert pair == "List-Unsubscribe=One-Click"
    form = [dict([pair.split("=")])], [pair, "application/x-www-form-urlencoded"]
    for _ in range(2):
        assert reader.post(url, *form[encoding == "urlencoded"]).status_code == 200
    states.send(later := make_campaign(1), by="tests")
    work(later)
    assert statuses(later) == {"p0@example.com": "suppressed"}
    with pytest.raises(StateError):
        suppressions.lift(Suppression.objects.get(), by="tests")


def test_an_erased_address_is_gone_and_stays_suppressed(
    campaign, project, other_project, smtp_server, reader, make_campaign
):
    suppressions.add(project, ["p0@example.com"])
    held = privacy.export_address(project, "P0@example.com")["recipients"]
    assert [row["fields"] for row in held] == [{"firstname": "Pat 0"}]
    assert privacy.export_address(other_project, "p0@example.com")["recipients"] == []
    assert privacy.addresses_of(project, [held[0]["visitor"]]) == ["p0@example.com"]
    assert privacy.erase(project, "p0@example.com") == [held[0]["visitor"]]
    assert reader.get(smtp_server.link(FIRST)).status_code == 302
    assert reader.get(smtp_server.link("open")).status_code == 200
    assert reader.post(smtp_server.link("unsubscribe")).status_code == 200
    stored = str([*Recipient.objects.values(), *Suppression.objects.values()])
    assert "p0@" not in stored
    assert "Pat" not in stored
    assert not any(model.objects.exists() for model in (Hit, Event))
    states.send(later := make_campaign(1), by="tests")
    work(later)
    assert len(smtp_server.addresses) == 1


def test_an_unsubscribe_counts_only_in_the_campaign_that_it_came_from(
    campaign, project, make_campaign
):
    states.send(later := make_campaign(1), by="tests")
    work(later)
    for recipient in Recipient.objects.all():
        identify(project, recipient.visitor, "browser")
    tracking.unsubscribe(later.recipients.get())
    track(project, ["browser"], "email_open")
    for each, expected in ((campaign, 0), (later, 1)):
        refresh(each.experiment)
        counted = Outcome.objects.filter(experiment=each.experiment, converted=True)
        assert counted.filter(goal="email_unsubscribe").count() == expected
        assert counted.filter(goal="email_open").count() == 1
