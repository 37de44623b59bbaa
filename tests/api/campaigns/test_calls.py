import pytest
from django.test import Client

from accounts.models import ApiKey
from experiments.integrations.webhooks import endpoints, sending
from experiments.models.campaign import Campaign
from tests.support.mail import work

DRAFT = {
    "key": "spring",
    "channel": "export",
    "wave_count": 2,
    "variants": [
        {"key": "a", "subject": "Sale", "body": "https://shop.example/"},
        {"key": "b", "subject": "Hi"},
    ],
}


def caller(key):
    client = Client(headers={"Authorization": f"Bearer {key}"})

    def call(method, path, body=None, expect=200):
        options = {} if method == "get" else {"content_type": "application/json"}
        response = getattr(client, method)(f"/api/v1/{path}", body or {}, **options)
        assert response.status_code == expect, response.content
        return response.getvalue() if response.streaming or expect == 204 else response.json()

    return call


@pytest.fixture
def call(secret_key):
    return caller(secret_key)


def test_a_campaign_for_another_sender_from_start_to_report(call):
    created = call("post", "campaigns", DRAFT, 201)
    assert created["variants"][1]["body"] == "https://shop.example/"
    assert call("patch", "campaigns/spring", created | {"name": "Spring"})["name"] == "Spring"
    assert [row["key"] for row in call("get", "campaigns?limit=1")["results"]] == ["spring"]
    assert "Upload" in call("post", "campaigns/spring/send", expect=409)["errors"][0]["message"]
    listed = b"email\na@example.com\nb@example.com\nc@example.com\nd\n"
    assert call("post", "campaigns/spring/recipients", listed)["added"] == 3
    assert call("post", "campaigns/spring/send")["status"] == "sending"
    work(Campaign.objects.get())
    assert call("get", "campaigns/spring/waves/1.csv").count(b"@example.com") == 1
    call("get", "campaigns/spring/waves/2.csv", expect=404)
    call("post", "campaigns/spring/sending/next")
    work(Campaign.objects.get())
    progress = call("get", "campaigns/spring/progress")
    assert [wave["size"] for wave in progress["waves"]] == [1, 2]
    assert len(call("get", "campaigns/spring/recipients?status=exported")["results"]) == 3
    assert sum(v["visitors"] for v in call("post", "experiments/spring/refresh")["variants"]) == 3


def test_campaigns_come_in_pages(call, make_campaign):
    make_campaign(0), make_campaign(0)
    following = call("get", "campaigns?limit=1")["next"].partition("/api/v1/")[2]
    assert [row["key"] for row in call("get", following)["results"]] == ["spring"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"variants": [{"key": "a", "subject": "{{"}, {"key": "b"}]}, "variants[0].subject"),
        ({"variants": [{"key": "a", "subject": "x"}, {"key": "a"}]}, "variants[1].key"),
        ({"variants": []}, "variants"),
        ({"mode": "ranking"}, "variants"),
        ({"format": "pdf"}, "format"),
        ({"channel": "smtp"}, "from_address"),
    ],
)
def test_a_fault_names_its_field(call, change, field):
    assert call("post", "campaigns", DRAFT | change, 400)["errors"][0]["field"] == field


def test_mail_settings_and_suppressions(call):
    server = {"host": "smtp.example", "username": "u", "password": "secret"}
    assert "password" not in call("patch", "mail-server", server) | call("get", "mail-server")
    assert call("patch", "mail-server", {"host": "10.0.0.1"}, 400)["errors"][0]["field"] == "host"
    assert call("post", "suppressions", b"a@example.com")["added"] == 1
    (row,) = call("get", "suppressions?address=A@example.com")["results"]
    call("delete", f"suppressions/{row['id']}", expect=204)
    assert call("get", "suppressions")["results"] == []


def test_a_webhook_from_creation_to_deletion(call, project, receiver):
    webhook = call("post", "webhooks", {"url": receiver.url}, 201)
    path = f"webhooks/{webhook['id']}"
    assert call("post", f"{path}/rotate")["secret"] != webhook["secret"]
    delivery = call("post", f"{path}/test", expect=202)
    sending.deliver_due(project.pk)
    assert call("get", f"{path}/deliveries")["results"][0]["status"] == "delivered"
    call("post", f"{path}/deliveries/{delivery['id']}/resend", expect=202)
    assert not call("patch", path, {"enabled": False})["enabled"]
    call("delete", path, expect=204)
    call("get", f"webhooks/{10**30}", expect=404)


def test_secrets_and_addresses_are_closed_to_other_keys(project, other_project, make_campaign):
    make_campaign()
    webhook = endpoints.save(project, by="tests", url="https://hooks.example/")
    reader = caller(ApiKey.issue(project, "Reports", can_write=False))
    reader("get", "campaigns/spring/progress")
    for path in ("webhooks", "mail-server", "suppressions", "campaigns/spring/recipients"):
        reader("get", path, expect=403)
    for path in (f"webhooks/{webhook.pk}", "campaigns/spring"):
        caller(ApiKey.issue(other_project, "Theirs"))("get", path, expect=404)


def test_a_campaigns_copy_has_its_messages_and_no_recipients(call):
    original = call("post", "campaigns", DRAFT, 201)
    call("post", "campaigns/spring/recipients", b"email\na@example.com\n")
    call("post", "experiments/spring/duplicate", {"key": "summer"}, 201)
    copy = call("get", "campaigns/summer")
    assert (copy["variants"], copy["wave_count"]) == (original["variants"], 2)
    assert call("get", "campaigns/summer/recipients")["results"] == []
