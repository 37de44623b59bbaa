import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from experiments import lifecycle
from tests.support.axe import assert_accessible


@pytest.fixture
def ranking(project):
    return lifecycle.create_ranking(
        project, by="tests", key="top", name="Top", goal="click", items={"old": "Old"}
    )


@pytest.fixture
def add(signed_in, ranking):
    url = reverse("ranking-items", args=[ranking.project_id, ranking.key])
    return lambda **data: signed_in.post(url, data)


def items(ranking):
    return dict(ranking.items.filter(active=True).values_list("key", "name"))


def test_a_ranking_is_made_run_and_read_in_the_browser(server, signed_in_page, project):
    page = signed_in_page
    page.goto(reverse("experiment-new", args=[project.pk]))
    page.get_by_role("link", name="Make a ranking").click()
    page.get_by_label("Name", exact=True).fill("Top")
    page.get_by_label("Items", exact=True).fill("mug, <b>Mug</b>\nteapot\ntray")
    assert_accessible(page)
    page.get_by_role("button", name="Create the draft").click()
    page.get_by_role("button", name="Remove tray").click()
    expect(page.get_by_role("heading", name="2 items")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Review and start").click()
    page.get_by_role("button", name="Start now").click()
    expect(page.get_by_text("No data yet")).to_be_visible()

    for visitor in map(str, range(12)):
        server.api.post("/experiments/top/rank", json={"visitor": visitor, "count": 2})
        click = {"visitor": visitor, "goal": "click", "item": "mug"}
        server.api.post("/events", json={"events": [click]})
    server.api.post("/experiments/top/refresh")

    expect(page.get_by_text("“<b>Mug</b>” is the best of 2 items")).to_be_visible()
    assert_accessible(page)


def test_pasted_lines_add_items_and_keep_known_names(add, ranking):
    add(items="mug, Mug, large\n\na,b\tFrom a sheet\nold")

    assert items(ranking) == {"old": "Old", "mug": "Mug, large", "a,b": "From a sheet"}


def test_a_file_as_excel_saves_it_can_replace_the_items(add, ranking):
    text = "Catalogue\r\nSKU;Price;Title\r\n007;9,50;Café\r\n"

    add(file=SimpleUploadedFile("feed.csv", text.encode("utf-16")), replace="on")

    assert items(ranking) == {"007": "Café"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"replace": "on"}, "Enter at least one item"),
        ({"items": "mug\n, Nameless"}, "Line 2 needs a key"),
        ({"file": SimpleUploadedFile("a.csv", b"key,name\nmug,Mug\n,Cup\n")}, "Row 3 needs a key"),
        ({"file": SimpleUploadedFile("a.csv", b"thing,price\nmug,9\n")}, "key"),
    ],
)
def test_bad_items_are_named_and_nothing_changes(add, ranking, data, message):
    response = add(**data)

    assert response.status_code == 400
    assert message in response.context["form"].errors.as_text()
    assert items(ranking) == {"old": "Old"}


def test_every_tab_and_the_shared_report_open(signed_in, ranking):
    lifecycle.start(ranking, by="tests")
    shared = reverse("shared-report", args=[lifecycle.share(ranking, by="tests")])
    tabs = ["goals", "audience", "edit", "code", "notes", "finish"]

    for tab in tabs:
        url = reverse(f"experiment-{tab}", args=[ranking.project_id, ranking.key])
        assert signed_in.get(url).status_code == 200
    signed_in.logout()
    assert "No data yet" in signed_in.get(shared).text
