"""The pages in Chromium, under the content security policy."""

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from accounts.models import Organisation, Plan, User
from tests.accounts.helpers import PASSWORD, code_for
from tests.support.axe import assert_accessible


def watch(page):
    """The list that the page's script errors and policy violations go into."""
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    return faults


def test_an_owner_invites_a_colleague_who_sets_up_two_factor(signed_in_page, project, page):
    Organisation.objects.update(plan=Plan.objects.create(name="Team", seats=5))
    faults = [watch(signed_in_page), watch(page)]
    signed_in_page.goto(f"/p/{project.pk}/settings/team/")
    signed_in_page.get_by_label("Email").fill("new@example.com")
    signed_in_page.get_by_role("button", name="Invite").click()
    link = signed_in_page.locator(".code code").inner_text()
    assert_accessible(signed_in_page)

    page.goto(link)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    page.locator("summary", has_text="new@example.com").click()
    page.get_by_role("link", name="Your account").click()
    page.get_by_role("link", name="Set up two-factor").click()
    page.get_by_role("link", name="Activate").click()
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Confirm").click()
    secret = page.get_by_label("Authenticator secret").input_value()
    assert_accessible(page)
    page.get_by_label("Authenticator code").fill(code_for(secret))
    page.get_by_role("button", name="Activate").click()
    expect(page.get_by_label("Unused codes")).to_be_visible()
    assert faults == [[], []]


def test_settings_are_accessible_and_the_admin_runs(signed_in_page, project, make_experiment):
    User.objects.update(is_staff=True, is_superuser=True)
    faults = watch(signed_in_page)
    for path in ("", "keys/", "audit/"):
        signed_in_page.goto(f"/p/{project.pk}/settings/{path}")
        assert_accessible(signed_in_page)
    signed_in_page.goto(f"/admin/experiments/experiment/{make_experiment().pk}/change/")
    signed_in_page.get_by_role("button", name="Save and continue editing").click()
    expect(signed_in_page.get_by_text("was changed successfully")).to_be_visible()
    assert faults == []


def test_the_policy_allows_no_inline_script_and_only_the_admin_evaluates(operator_client):
    dashboard, admin = (
        operator_client.get(path)["Content-Security-Policy"].split("; ")
        for path in ("/accounts/", "/admin/")
    )
    assert {"script-src 'self'", "style-src 'self'", "frame-ancestors 'none'"} <= set(dashboard)
    assert "script-src 'self' 'unsafe-eval'" in admin


@pytest.mark.django_db
def test_error_pages_name_their_cause(client, join, project):
    assert "LIFTWISE_URL" in client.get("/", HTTP_HOST="elsewhere.example").text
    assert "nothing here" in client.get("/nowhere/").text
    assert "needs the admin role" in join("viewer")[1].get(f"/p/{project.pk}/settings/keys/").text
    assert "Something went wrong" in render_to_string("500.html")
