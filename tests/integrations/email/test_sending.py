import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.conf import settings as django_settings
from django.db import connection
from django.utils import timezone

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.integrations import background
from experiments.integrations.email import mailers, results, sending, states, suppressions
from experiments.models import Experiment, Exposure, Lease
from experiments.models.campaign import Campaign, Recipient
from experiments.privacy import retention
from tests.support.install import clean_environment
from tests.support.mail import Inbox, serving, statuses, use, work
from tests.support.processes import wait_until


@pytest.fixture
def start(make_campaign, smtp_server):
    def start(*arguments, **fields):
        campaign = make_campaign(*arguments, **fields)
        states.send(campaign, by="tests")
        return campaign

    return start


def test_everyone_gets_the_variant_that_they_are_counted_in(start, smtp_server):
    campaign = start(40)
    work(campaign)
    assert sorted(smtp_server.addresses) == sorted(statuses(campaign))
    exposed = dict(Exposure.objects.values_list("visitor", "variant"))
    for message in map(smtp_server.message, range(40)):
        recipient = campaign.recipients.get(address=message["To"])
        assert message["Subject"] == ["Sale", "Hi"][exposed[recipient.visitor]]
        assert f"Hello {recipient.fields['firstname']}," in message.get_body("plain").get_content()
    assert (campaign.status, set(statuses(campaign).values())) == ("done", {"sent"})
    assert sum(row["visitors"] for row in refresh(campaign.experiment)["variants"]) == 40


def test_a_wave_waits_for_its_time_and_exposes_only_its_own(start, smtp_server):
    campaign = start(30, wave_count=2)
    work(campaign, 3)
    assert len(smtp_server.addresses) == Exposure.objects.count() == 10
    assert campaign.next_wave_at > timezone.now() + timedelta(minutes=100)
    Campaign.objects.update(next_wave_at=timezone.now())
    work(campaign)
    assert len(set(smtp_server.addresses)) == len(smtp_server.addresses) == 30


def test_a_scheduled_campaign_waits(make_campaign, smtp_server):
    campaign = make_campaign()
    states.send(campaign, by="tests", at=timezone.now() + timedelta(hours=1))
    work(campaign)
    assert (campaign.status, smtp_server.addresses) == ("sending", [])


def test_an_address_suppressed_after_the_upload_is_neither_mailed_nor_counted(
    start, smtp_server, project
):
    campaign = start(2)
    suppressions.add(project, ["P0@example.com"])
    work(campaign)
    assert statuses(campaign) == {"p0@example.com": "suppressed", "p1@example.com": "sent"}
    assert len(smtp_server.addresses) == Exposure.objects.count() == 1


@pytest.mark.parametrize(
    ("stage", "reply", "status", "at_last", "copies"),
    [
        ("at_rcpt", "550 5.1.1 No such user", "bounced", "bounced", 0),
        ("at_rcpt", "550 5.7.1 Not now", "refused", "sent", 1),
        ("at_rcpt", "450 4.2.0 Greylisted", "deferred", "sent", 1),
        ("at_data", "454 Throttling failure", "deferred", "sent", 1),
        ("at_data", "554 Message rejected", "refused", "sent", 1),
        ("at_data", "hang up", "unknown", "unknown", 1),
    ],
)
def test_only_what_certainly_did_not_go_is_sent_again(
    start, smtp_server, project, stage, reply, status, at_last, copies
):
    campaign, unlucky = start(5), "p2@example.com"
    setattr(smtp_server, stage, lambda address: reply if address == unlucky else None)
    work(campaign)
    assert statuses(campaign)[unlucky] == status
    setattr(smtp_server, stage, lambda address: None)
    campaign.recipients.update(retry_at=timezone.now())
    states.retry_refused(campaign, by="tests")
    work(campaign, 2)
    assert (campaign.status, statuses(campaign)[unlucky]) == ("done", at_last)
    expected = dict.fromkeys(statuses(campaign), 1) | {unlucky: copies}
    assert Counter(smtp_server.addresses) == Counter(expected)
    assert project.suppressions.exists() == (status == "bounced")


def test_a_server_that_refuses_everything_does_not_use_up_the_list(start, smtp_server):
    smtp_server.at_data = lambda address: "554 Email address is not verified"
    campaign = start(30)
    work(campaign, 2)
    assert Counter(statuses(campaign).values())["refused"] == sending.MAX_REFUSALS
    assert campaign.status == "paused"
    assert "not verified" in campaign.experiment.notices.get(kind="health_alert").message
    smtp_server.at_data = lambda address: None
    states.retry_refused(campaign, by="tests")
    states.resume(campaign, by="tests")
    work(campaign)
    assert sorted(smtp_server.addresses) == sorted(statuses(campaign))


def test_a_server_that_never_answers_does_not_use_up_the_list(start, smtp_server):
    smtp_server.at_data = lambda address: "hang up"
    campaign = start(30)
    work(campaign, 15)
    assert Counter(statuses(campaign).values())["unknown"] == sending.MAX_REFUSALS
    assert campaign.status == "paused"


def test_the_rate_is_kept(start, project, monkeypatch):
    clock = [0.0]
    fake = Mock(
        monotonic=lambda: clock[0], sleep=lambda seconds: clock.insert(0, clock[0] + seconds)
    )
    monkeypatch.setattr(sending, "time", fake)
    mailers.save(project, by="tests", rate=2)
    work(campaign := start(60))
    sent = Counter(statuses(campaign).values())["sent"]
    assert sent == pytest.approx(2 * sending.TURN_SECONDS, abs=2)


def test_a_holdout_is_not_diluted_by_recipients(start, project):
    lifecycle.start_holdout(project, by="tests", share=0.5, goal="purchase")
    work(campaign := start(20))
    assert Counter(Exposure.objects.values_list("experiment", flat=True)) == {campaign.pk: 20}


def test_a_server_that_is_down_is_tried_again(make_campaign, project, settings):
    use(project, settings, inbox := Inbox())
    states.send(campaign := make_campaign(), by="tests")
    work(campaign)
    assert (campaign.status, Exposure.objects.count()) == ("sending", 0)
    assert "refused" in campaign.problem
    with serving(inbox):
        work(campaign)
    assert (campaign.status, campaign.problem, len(inbox.addresses)) == ("done", "", 3)


@pytest.mark.parametrize(
    ("step", "status"),
    [
        (lambda c: states.pause(c, by="tests"), "paused"),
        (lambda c: states.stop(c, by="tests"), "stopped"),
        (lambda c: states.pause_after_restore(), "paused"),
        (lambda c: lifecycle.pause(c.experiment, by="tests"), "paused"),
        (lambda c: lifecycle.finish(c.experiment, by="tests"), "stopped"),
        (lambda c: lifecycle.update(c.experiment, by="", variants=[{"key": "new"}]), "paused"),
    ],
)
def test_what_halts_the_sending(start, smtp_server, step, status):
    step(campaign := start())
    work(campaign)
    assert (campaign.status, smtp_server.addresses) == (status, [])


def test_after_a_rollout_the_rest_get_the_winner(start, smtp_server):
    campaign = start(10)
    lifecycle.finish(campaign.experiment, by="tests", rollout="b")
    work(campaign)
    assert [smtp_server.message(index)["Subject"] for index in range(10)] == ["Hi"] * 10


def test_real_mail_waits_for_links_that_recipients_can_open(make_campaign, project):
    mailers.save(project, by="tests", host="smtp.example")
    with pytest.raises(lifecycle.StateError, match="LIFTWISE_URL"):
        states.send(make_campaign(), by="tests")


def test_a_test_shows_every_variant_and_counts_nothing(make_campaign, smtp_server):
    sending.send_test(make_campaign(1), "me@example.com", by="tests")
    assert smtp_server.addresses == ["me@example.com"] * 2
    text = smtp_server.message(1).get_body("plain").get_content()
    assert "Hello Pat 0" in text
    assert "https://shop.example/sale" in text
    assert not Exposure.objects.exists()


def test_workers_at_once_mail_nobody_twice(transactional_db, start, smtp_server):
    def worker():
        sending.take_turn(Campaign.objects.get())  # Past the lease, as if it had run out.
        connection.close()

    campaign = start(150)
    threads = [threading.Thread(target=worker) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(smtp_server.addresses) == sorted(statuses(campaign))


def test_a_killed_worker_leaves_unknowns_and_no_repeats(transactional_db, start, smtp_server):
    campaign = start(60)
    cluster = os.environ["DATABASE_URL"].rpartition("/")[0] or "sqlite://"
    environment = clean_environment(
        DJANGO_SETTINGS_MODULE="liftwise.settings",
        DATABASE_URL=f"{cluster}/{connection.settings_dict['NAME']}",
        LIFTWISE_DATA_DIR=django_settings.DATA_DIR,
        LIFTWISE_SECRET_KEY=django_settings.SECRET_KEY,
        LIFTWISE_PRIVATE_HOSTS=f"127.0.0.1:{smtp_server.port}",
    )
    turn = f"send_due({campaign.experiment.project_id})"
    code = f"import django; django.setup(); from {sending.__name__} import *; {turn}"
    smtp_server.at_data = lambda _: worker.kill() if len(smtp_server.envelopes) == 9 else None
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as worker:
        assert worker.wait() == -signal.SIGKILL
    smtp_server.at_data = lambda address: None
    Lease.objects.all().delete()
    results.mark_abandoned(timezone.now())
    work(campaign)
    outcome, arrived = statuses(campaign), Counter(smtp_server.addresses)
    assert set(arrived.values()) == {1}
    assert set(outcome.values()) == {"sent", "unknown"}
    assert outcome[smtp_server.addresses[9]] == "unknown"
    assert {address for address in outcome if outcome[address] == "sent"} < set(arrived)


def test_a_stalled_server_holds_up_no_other_project(
    transactional_db, start, smtp_server, other_project, settings
):
    released = threading.Event()
    smtp_server.at_data = lambda address: None if released.wait(60) else "451 Too late"
    with serving(Inbox()) as quick:
        use(other_project, settings, quick)
        start(), start(project=other_project)
        sending.send_campaigns()
        wait_until(lambda: len(quick.addresses) == 3)
        assert smtp_server.addresses == []
        released.set()
        background.wait()
    assert Recipient.objects.filter(status="sent").count() == 6


def test_a_refusal_that_quotes_the_address_does_not_spread_it(start, smtp_server):
    smtp_server.at_rcpt = lambda address: f"554 5.7.1 <{address.upper()}>: Relay access denied"
    work(campaign := start(12))
    alert = campaign.experiment.notices.get(kind="health_alert").message
    assert "<the recipient>: Relay access denied" in alert
    assert "@" not in alert + campaign.problem


@pytest.mark.parametrize(("paused", "status"), [(False, "sent"), (True, "suppressed")])
def test_retention_leaves_a_rollout_no_empty_address_to_mail(start, project, paused, status):
    campaign = start(2)
    lifecycle.finish(campaign.experiment, by="tests", rollout="b")
    Experiment.objects.update(finished_at=timezone.now() - timedelta(days=40))
    if paused:
        states.pause(campaign, by="tests")
    retention.set_retention(project, 30, by="tests")
    retention.expire(project.pk)
    states.resume(campaign, by="tests")
    work(campaign)
    assert list(campaign.recipients.values_list("status", flat=True)) == [status] * 2
