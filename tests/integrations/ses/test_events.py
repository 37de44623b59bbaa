"""SNS is a mock here: it signs with a key of the tests' own, and nothing is fetched."""

import base64
import json
from itertools import permutations
from pathlib import Path
from unittest.mock import Mock

import msgspec
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from accounts.models import Project
from accounts.project_changes import rotate_public_key
from experiments.integrations import network
from experiments.integrations.email import mailers, states
from experiments.integrations.ses import events, sns
from experiments.integrations.ses.shapes import Report
from experiments.models import Event
from experiments.models.campaign import Recipient, Suppression
from tests.support.mail import certificate, settle, work

SAMPLES = Path(__file__).parents[4] / "shared" / "data" / "ses"
TOPIC = "arn:aws:sns:eu-west-1:123456789012:events"
SNS = "https://sns.eu-west-1.amazonaws.com"
PEM = f"/SimpleNotificationService-{'a' * 32}.pem"
KEY, OTHER_KEY = (rsa.generate_private_key(65_537, 2_048) for _ in range(2))
BOUNCE = {"bounceType": "Permanent", "bouncedRecipients": [{"emailAddress": "p0@example.com"}]}
COMPLAINT = {"complainedRecipients": [{"emailAddress": "p0@example.com"}]}


@pytest.fixture(autouse=True)
def fetch(monkeypatch):
    body = certificate(KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    monkeypatch.setattr(network, "request", Mock(return_value=network.Answer(200, None, body)))
    sns.fetch_certificate.cache_clear()
    return network.request


@pytest.fixture
def recipient(project, make_campaign, smtp_server):
    mailers.save(project, by="tests", topic=TOPIC, configuration_set="campaigns")
    states.send(campaign := make_campaign(1), by="tests")
    work(campaign)
    return campaign.recipients.get()


@pytest.fixture
def post(client, project, recipient):
    def post(message, key=KEY, version="1", tamper=(), **fields):
        signed = {"Type": "Notification", "MessageId": "1", "TopicArn": TOPIC} | fields
        signed |= {"Message": json.dumps(message), "Timestamp": "2030-01-01T00:00:00.000Z"}
        text = "".join(f"{name}\n{signed[name]}\n" for name in sorted(signed))
        algorithm = {"1": hashes.SHA1(), "2": hashes.SHA256()}[version]
        signature = base64.b64encode(key.sign(text.encode(), padding.PKCS1v15(), algorithm))
        body = signed | {"Signature": signature.decode(), "SignatureVersion": version}
        body |= {"SigningCertURL": SNS + PEM, **dict(tamper)}
        return client.post(f"/ses/{project.public_key}", json.dumps(body), "text/plain").status_code

    return post


def notification(kind, message_id="ses-id-1", **parts):
    mail = {"timestamp": "2030-01-01T00:00:00Z", "messageId": message_id}
    return {"notificationType": kind, "mail": mail | {"destination": ["p0@example.com"]}, **parts}


def status():
    return Recipient.objects.get().status


@pytest.mark.parametrize(
    ("name", "outcome", "suppressed", "goals"),
    [
        ("event-bounce", "bounced", ["recipient"], []),
        ("event-click", "unknown", [], ["email_click", "email_open"]),
        ("event-complaint", "complained", ["recipient"], []),
        ("event-delayed-delivery", "sent", [], []),
        ("event-delivery", "delivered", [], []),
        ("event-failure", "bounced", [], []),
        ("event-open", "unknown", [], ["email_open"]),
        ("event-reject", "bounced", [], []),
        ("event-send", "sent", [], []),
        ("event-subscription", "unknown", ["p0", "recipient"], ["email_unsubscribe"]),
        ("notification-bounce-no-dsn", "bounced", ["jane", "richard"], []),
        ("notification-bounce-with-dsn", "bounced", ["jane"], []),
        ("notification-complaint-no-feedback", "complained", ["richard"], []),
        ("notification-complaint-with-feedback", "complained", ["richard"], []),
        ("notification-delivery", "delivered", [], []),
    ],
)
def test_amazons_own_examples(post, smtp_server, name, outcome, suppressed, goals):
    if not SAMPLES.is_dir():
        pytest.skip("Amazon's examples are not in ../shared/data.")
    Recipient.objects.update(status="unknown", ses_id="")
    sample, sent = json.loads((SAMPLES / f"{name}.json").read_text()), smtp_server.message()
    if "eventType" in sample:
        tag, value = sent["X-SES-MESSAGE-TAGS"].split("=")
        sample["mail"]["tags"][tag] = [value]
    else:
        sample["mail"]["headers"] += [{"name": k, "value": str(v)} for k, v in sent.items()]
    assert post(sample) == post(sample) == 200
    settle()
    assert status() == outcome
    assert sorted(row.address.split("@")[0] for row in Suppression.objects.all()) == suppressed
    assert sorted(Event.objects.values_list("goal", flat=True)) == goals


def test_any_order_gives_the_same_result(post):
    reports = [
        notification("Delivery"),
        notification("Bounce", bounce=BOUNCE),
        notification("Complaint", complaint=COMPLAINT),
    ]
    for order in permutations(reports):
        Recipient.objects.update(status="sent")
        Suppression.objects.all().delete()
        assert {post(report, version="2", Subject="Hi") for report in order} == {200}
        assert (status(), Suppression.objects.get().reason) == ("complained", "complained")


def test_a_soft_bounce_and_not_spam_suppress_nobody(post):
    post(notification("Complaint", complaint=COMPLAINT | {"complaintFeedbackType": "not-spam"}))
    assert status() == "sent"
    post(notification("Bounce", bounce=BOUNCE | {"bounceType": "Transient"}))
    assert (status(), Suppression.objects.count()) == ("bounced", 0)


def test_other_mail_to_the_same_address_is_not_the_campaigns(post):
    assert post(notification("Delivery", "a-receipt")) == post("Topic validated.") == 200
    assert status() == "sent"


def test_a_report_that_overtakes_the_sender_is_asked_for_again(post):
    Recipient.objects.update(status="sending", ses_id="")
    assert post(notification("Delivery")) == 503


@pytest.mark.parametrize(
    "forgery",
    [
        {"key": OTHER_KEY},
        {"TopicArn": TOPIC.replace("123456789012", "999999999999")},
        {"tamper": {"MessageId": "2"}},
        {"tamper": {"Signature": "é"}},
        {"tamper": {"SigningCertURL": f"https://sns.s3-eu-west-1.amazonaws.com{PEM}"}},
        {"tamper": {"SigningCertURL": f"{SNS}.evil.example{PEM}"}},
        {"tamper": {"SigningCertURL": SNS.replace("https", "http") + PEM}},
        {"tamper": {"SignatureVersion": "3"}},
    ],
)
def test_a_forgery_is_refused_and_stores_nothing(post, fetch, project, forgery):
    assert post(notification("Bounce", bounce=BOUNCE), **forgery) in (400, 403)
    assert (status(), Suppression.objects.count()) == ("sent", 0)
    assert not mailers.mailer_of(project.pk).topic_confirmed
    assert {call.args[1] for call in fetch.call_args_list} <= {SNS + PEM}


def test_the_subscription_is_confirmed_with_sns_alone(post, fetch, project):
    fields = {"Type": "SubscriptionConfirmation", "Token": "t"}
    assert post("", SubscribeURL="https://evil.example/?Action=Confirm", **fields) == 403
    assert post("", SubscribeURL=(url := f"{SNS}/?Action=ConfirmSubscription"), **fields) == 200
    assert [call.args[1] for call in fetch.call_args_list] == [SNS + PEM, url]
    assert mailers.mailer_of(project.pk).topic_confirmed


def test_sns_being_out_of_reach_asks_for_a_retry(post, fetch):
    fetch.side_effect = TimeoutError
    assert post(notification("Delivery")) == 503


@pytest.mark.parametrize(
    ("body", "code"),
    [(b"", 400), (b"\xff", 400), (b'{"a":' + b"[" * 99_999, 400), (b" " * 1_000_001, 413)],
    ids=["empty", "bytes", "deep", "large"],
)
def test_what_is_no_sns_message_is_refused(client, project, recipient, body, code):
    assert client.post(f"/ses/{project.public_key}", body, "text/plain").status_code == code


def test_a_subscription_outlasts_a_rotation_of_the_public_key(post, client):
    rotate_public_key(rotated := Project.objects.get(), "tests")
    assert post(notification("Bounce", bounce=BOUNCE)) == 200  # To the old address.
    assert status() == "bounced"
    keys = (rotated.public_key, "pk_")
    assert [client.post(f"/ses/{key}").status_code for key in keys] == [400, 404]


def test_one_tenant_s_topic_says_nothing_of_another_s_recipient(recipient, other_project):
    report = notification("Complaint", complaint=COMPLAINT)
    report["mail"]["tags"] = {"liftwise_recipient": [recipient.visitor]}
    events.apply(mailers.mailer_of(other_project.pk), msgspec.convert(report, Report))
    assert status() == "sent"
    assert Suppression.objects.get().project == other_project
