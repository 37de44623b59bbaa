import json
import socket
import threading
from datetime import timedelta

import pytest
import standardwebhooks
from django.core.exceptions import ValidationError
from django.utils import timezone

from experiments.integrations import background, network
from experiments.integrations.notices import dispatch
from experiments.integrations.webhooks import endpoints, sending
from experiments.lifecycle import StateError
from experiments.models import Notice
from experiments.models.webhook import Alert, Delivery, Webhook
from tests.support.processes import wait_until


@pytest.fixture
def webhook(project, receiver):
    return endpoints.save(project, by="tests", url=f"{receiver.url}/hook")


def deliver(project):
    """Whatever is pending, without the waits."""
    dispatch.dispatch()
    Webhook.objects.update(rests_until=timezone.now())
    Delivery.objects.filter(status="pending").update(due_at=timezone.now())
    sending.deliver_due(project.pk)


def verified(secret, request):
    _, headers, body = request
    return standardwebhooks.Webhook(secret).verify(body, headers)


def test_a_start_arrives_once_signed_as_the_standard_says(webhook, receiver, make_experiment):
    experiment = make_experiment(name="Été 🌞")
    deliver(experiment.project)
    deliver(experiment.project)
    (request,) = receiver.requests
    payload = verified(endpoints.secret_of(webhook), request)
    assert payload["type"] == "experiment.started"
    assert payload["data"]["experiment"]["name"] == "Été 🌞"
    assert webhook.deliveries.get().status == "delivered"
    assert endpoints.secret_of(webhook)[6:] not in webhook.secret


def test_a_webhook_hears_only_its_events_and_its_project(
    project, other_project, webhook, receiver, make_experiment
):
    endpoints.save(project, webhook, by="tests", events=["experiment.verdict"])
    for experiment in (make_experiment(), make_experiment(project=other_project)):
        for kind in Notice.Kind.values:
            experiment.notices.create(kind=kind, message="News.")
    deliver(project)
    assert [json.loads(body)["type"] for *_, body in receiver.requests] == ["experiment.verdict"]


def test_a_name_stays_text_in_slack(project, webhook, receiver, make_experiment):
    endpoints.save(project, webhook, by="tests", format="slack")
    make_experiment(name="<!channel> & co")
    deliver(project)
    text = json.loads(receiver.requests[0][2])["text"]
    assert text.endswith("|&lt;!channel&gt; &amp; co>: The experiment started.")


def test_failures_back_off_under_one_id_and_then_turn_it_off(project, webhook, receiver, settings):
    settings.SENDS_MAIL = True
    receiver.answer = lambda path: (500, {})
    delivery, waits = endpoints.send_test(webhook), []
    while delivery.status == "pending":
        deliver(project)
        delivery.refresh_from_db()
        waits += [delivery.due_at - delivery.attempted_at] if delivery.due_at else []
    assert (delivery.status, delivery.attempts, delivery.result) == ("failed", 10, "HTTP 500")
    assert waits == sorted(waits)
    assert sum(waits, timedelta()) > timedelta(days=3)
    assert {headers["webhook-id"] for _, headers, _ in receiver.requests} == {delivery.key}
    assert "turned off" in Alert.objects.get().subject
    with pytest.raises(StateError):
        endpoints.resend(delivery)
    receiver.answer = lambda path: (200, {})
    endpoints.save(project, webhook, by="tests", enabled=True)
    endpoints.resend(delivery)
    deliver(project)
    assert webhook.deliveries.get().status == "delivered"


def test_retry_after_holds_back_the_whole_webhook(project, webhook, receiver):
    receiver.answer = lambda path: (429, {"Retry-After": "600"})
    first = endpoints.send_test(webhook)
    endpoints.send_test(webhook)
    sending.deliver_due(project.pk)
    first.refresh_from_db()
    assert len(receiver.requests) == 1
    assert first.due_at - first.attempted_at == timedelta(seconds=600)


@pytest.mark.parametrize(("code", "status", "on"), [(410, "failed", False), (307, "pending", True)])
def test_gone_and_moved(project, webhook, receiver, code, status, on):
    receiver.answer = lambda path: (code, {"Location": f"{receiver.url}/elsewhere"})
    endpoints.send_test(webhook)
    deliver(project)
    assert (Delivery.objects.get().status, Webhook.objects.get().enabled) == (status, on)
    assert len(receiver.requests) == 1


def test_both_secrets_verify_for_a_day_after_a_rotation(project, webhook, receiver):
    old = endpoints.secret_of(webhook)
    endpoints.rotate_secret(webhook, by="tests")
    for age in (0, 2):
        Webhook.objects.update(rotated_at=timezone.now() - timedelta(days=age))
        endpoints.send_test(webhook)
        deliver(project)
        assert verified(endpoints.secret_of(webhook), receiver.requests[-1])
    assert verified(old, receiver.requests[0])
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        verified(old, receiver.requests[1])


@pytest.mark.parametrize(
    "url",
    [
        *("http://127.0.0.1/", "http://localhost:8000", "http://[::1]/", "ftp://example.com"),
        *("example.com", "https://a:b@example.com", "https://example.com/a\r\nX: 1", "https://["),
        *("https://example.com:99999", "https://"),
    ],
)
def test_an_unusable_url_is_refused_on_saving(project, url):
    with pytest.raises(ValidationError) as refusal:
        endpoints.save(project, by="tests", url=url)
    assert list(refusal.value.message_dict) == ["url"]


def test_an_endpoint_that_hangs_holds_up_no_other_project(
    transactional_db, project, other_project, webhook, receiver
):
    released = threading.Event()
    receiver.answer = lambda path: (200 if path == "/quick" or released.wait(60) else 500, {})
    slow = endpoints.send_test(webhook)
    quick = endpoints.send_test(endpoints.save(other_project, by="", url=f"{receiver.url}/quick"))
    dispatch.send_notices()
    wait_until(lambda: Delivery.objects.get(pk=quick.pk).status == "delivered")
    wait_until(lambda: len(receiver.requests) == 2)
    sending.deliver_due(project.pk)  # A second worker finds it claimed.
    assert Delivery.objects.get(pk=slow.pk).status == "pending"
    released.set()
    background.wait()
    assert len(receiver.requests) == 2


def test_an_answer_that_trickles_is_cut_off(settings):
    def trickle():
        with listener.accept()[0] as connection, pytest.raises(ConnectionError):  # noqa: PT012
            while not threading.Event().wait(0.02):
                connection.send(b"H")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings.LIFTWISE_PRIVATE_HOSTS = [host := f"127.0.0.1:{listener.getsockname()[1]}"]
        (thread := threading.Thread(target=trickle, daemon=True)).start()
        with pytest.raises(OSError, match=r"No valid HTTP answer|timed out|Broken pipe"):
            network.request("POST", f"http://{host}/", 0.3)
        thread.join()


def test_old_deliveries_are_dropped(webhook):
    old, new = endpoints.send_test(webhook), endpoints.send_test(webhook)
    Delivery.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=31))
    sending.prune_deliveries()
    assert list(Delivery.objects.all()) == [new]
