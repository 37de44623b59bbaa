import pytest
from django.urls import reverse
from playwright.sync_api import expect

from accounts.models import Role
from experiments.analysis.refresh import refresh
from experiments.integrations.email import drafts, states
from experiments.integrations.webhooks import endpoints, sending
from experiments.models import Alias, Event
from experiments.models.campaign import Campaign
from tests.support.axe import assert_accessible
from tests.support.mail import an_hour_passes, settle, work
from tests.support.processes import wait_until

FORM = {
    **{"name": "Spring", "channel": "smtp", "from_address": "shop@example.com", "format": "text"},
    **{"mode": "thompson", "goal": "email_click", "wave_count": 2, "wave_hours": 1},
    **{"v0-subject": "Sale", "v0-body": "https://shop.example/", "v1-subject": "Hi"},
}


def url(name, campaign, *more):
    return reverse(name, args=[campaign.experiment.project_id, campaign.experiment.key, *more])


def test_a_marketer_sends_a_campaign_and_a_purchase_after_the_click_counts(
    server, signed_in_page, new_page, project, smtp_server, site
):
    project.allowed_origins = [site.url]
    project.save()
    project.goals.create(key="purchase")
    tag = f'<script src="{server.url}/s/{project.public_key}.js"></script>'
    shop = site.add("/", f"{tag}<button onclick=\"liftwise.track('purchase')\">Buy</button>")

    page = signed_in_page
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(reverse("campaigns", args=[project.pk]))
    page.get_by_role("link", name="New campaign").click()
    page.get_by_label("Name", exact=True).fill("Spring </script>")
    page.get_by_label("From address").fill("shop@example.com")
    page.get_by_label("Subject").first.fill("Sale for {{ name }}")
    page.get_by_label("Body", exact=True).first.fill(f"Have a look: {shop}")
    page.get_by_label("Subject").nth(1).fill("Hi")
    page.get_by_role("button", name="Add a variant").click()
    page.get_by_label("Subject").nth(2).fill("Last chance")
    page.get_by_label("Goal").select_option("purchase")
    assert_accessible(page)
    page.get_by_label("Waves", exact=True).press("Enter")
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": b"Email;Name\na@example.com;Al"}
    page.get_by_label("CSV or Excel file").set_input_files(file)
    page.get_by_role("button", name="Add recipients").click()
    expect(page.get_by_text("1 on the list")).to_be_visible()
    expect(page.get_by_role("heading", name="C: Last chance")).to_be_visible()
    assert Campaign.objects.get().recipients.get().fields == {"name": "Al"}
    assert_accessible(page)

    # This server may not reach the tests' mail server, so the sender runs here.
    states.send(campaign := Campaign.objects.get(), by="tests")
    page.reload()
    work(campaign)
    expect(page.locator("#status")).to_have_text("Done")
    assert_accessible(page)

    an_hour_passes(campaign)
    reader = new_page()
    reader.goto(smtp_server.link(r"\d-0"))
    reader.get_by_role("button", name="Buy").click()
    wait_until(lambda: Alias.objects.exists() and Event.objects.filter(goal="purchase").exists())
    settle()
    assert sum(row["conversions"] for row in refresh(campaign.experiment)["variants"]) == 1

    reader.goto(smtp_server.link("unsubscribe"))
    assert_accessible(reader)
    reader.get_by_role("button", name="Unsubscribe").press("Enter")
    expect(reader.get_by_role("heading")).to_have_text("You are unsubscribed")
    for path in (url("campaign-recipients", campaign), reverse("suppressions", args=[project.pk])):
        page.goto(path)
        expect(page.get_by_role("row", name="a@example.com")).to_contain_text("Unsubscribed")
        assert_accessible(page)


def test_the_settings_pages_are_accessible(signed_in_page, project, receiver, make_campaign):
    make_campaign()
    webhook = endpoints.save(project, by="tests", url=receiver.url)
    page = signed_in_page
    page.goto(reverse("webhook", args=[project.pk, webhook.pk]))
    page.get_by_role("button", name="Send a test").press("Enter")
    expect(page.get_by_text("Pending")).to_be_visible()
    sending.deliver_due(project.pk)
    expect(page.get_by_text("HTTP 204")).to_be_visible()
    assert_accessible(page)
    for name in ("webhooks", "alerts", "mail-server", "campaigns"):
        page.goto(reverse(name, args=[project.pk]))
        assert_accessible(page)


def test_a_body_runs_nothing_even_when_its_preview_is_opened_alone(signed_in_page, make_campaign):
    body = "<p>Hi {{first name}}</p><script>document.querySelector('p').remove()</script>"
    campaign, page = make_campaign(1, body=body, format="html"), signed_in_page
    page.goto(url("campaign", campaign))
    page.get_by_text("Preview of A").click()
    expect(page.frame_locator("iframe").first.get_by_text("Hi Pat 0")).to_be_visible()
    page.goto(url("campaign-preview", campaign, 0))
    expect(page.get_by_text("Hi Pat 0")).to_be_visible()
    assert page.evaluate("origin") == "null"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"v1-body": "Hi {{ name"}, "lacks its closing"),
        ({"v1-subject": ""}, "at least two variants"),
        ({"v1-subject": "a\r\nBcc: b@example.com"}, "one line"),
        ({"from_address": "shop"}, "one email address"),
        ({"wave_count": 0}, "greater than or equal to 1"),
    ],
)
def test_a_fault_is_named_and_what_was_typed_is_kept(signed_in, project, change, cause):
    response = signed_in.post(reverse("campaign-new", args=[project.pk]), FORM | change)
    assert response.status_code == 400
    assert cause in response.text
    assert "https://shop.example/" in response.text
    assert not project.experiments.exists()


def test_a_draft_is_edited_tested_sent_and_copied(signed_in, project, make_campaign, smtp_server):
    campaign = make_campaign(subjects="ABC")
    signed_in.post(url("campaign-edit", campaign), FORM | {"goal": "email_open"})
    assert [tuple(message.values()) for message in drafts.messages_of(campaign)] == [
        ("a", "Sale", "https://shop.example/"),
        ("b", "Hi", "https://shop.example/"),
    ]
    signed_in.post(url("campaign-test", campaign), {"to": "me@example.com"})
    assert smtp_server.addresses == ["me@example.com"] * 2
    for step, status in [("send", "sending"), ("pause", "paused"), ("resume", "sending")]:
        assert signed_in.post(url(f"campaign-{step}", campaign), follow=True).status_code == 200
        assert Campaign.objects.get().status == status
    copy = signed_in.get(reverse("campaign-new", args=[project.pk]), {"copy": "spring"})
    assert 'value="Sale"' in copy.text
    assert b"p0@example.com" in signed_in.get(url("campaign-outcomes", campaign, "csv")).getvalue()


def test_typed_addresses_are_suppressed_and_can_be_lifted(signed_in, project):
    page = reverse("suppressions", args=[project.pk])
    signed_in.post(page, {"addresses": "a@example.com\r\nb@example.com"})
    found = signed_in.get(page, {"address": "A@example.com"}).context["page"]
    signed_in.post(reverse("suppression-lift", args=[project.pk, found[0].pk]))
    assert project.suppressions.get().address == "b@example.com"


def test_a_viewer_sees_progress_but_no_address(client, outsider, project, make_campaign):
    campaign = make_campaign()
    client.force_login(outsider)
    assert client.get(url("campaign", campaign)).status_code == 404
    project.organisation.memberships.create(user=outsider, role=Role.VIEWER)
    assert client.get(url("campaign", campaign)).status_code == 200
    for name, *more in [("recipients",), ("outcomes", "csv"), ("wave", 1, "csv"), ("preview", 0)]:
        assert client.get(url(f"campaign-{name}", campaign, *more)).status_code == 403
