import pytest
from django.urls import reverse

from experiments.dashboard.forms.creation import page_rule
from tests.support.pages import refusal, submit, url_of

ANSWERS = {"name": "Héro image", "url": "shop.example.com/pricing", "goal_name": "Signed up"}


@pytest.fixture
def create(signed_in, project):
    url = reverse("experiment-new", args=[project.pk])
    return lambda **typed: submit(signed_in, url, **ANSWERS | typed)


def test_three_answers_make_a_browser_draft_for_that_page(create, project):
    response = create()
    draft = project.experiments.get()
    assert response.url == url_of("experiment-variants", draft)
    assert (draft.key, draft.status, draft.assigned_by) == ("hero-image", "draft", "browser")
    assert (draft.goal.key, draft.goal.name) == ("signed-up", "Signed up")
    assert draft.targeting[0]["values"] == [draft.url] == ["https://shop.example.com/pricing"]
    assert [variant.key for variant in draft.variants.all()] == ["control", "b"]


def test_a_bandit_on_the_server_can_have_a_hundred_variants(create, project):
    create(mode="thompson", assigned_by="server", variants=100)
    draft = project.experiments.get()
    assert draft.is_bandit
    assert (draft.variants.count(), draft.targeting) == (100, [])


def test_names_that_repeat_or_have_no_latin_letters_still_get_keys(create, project):
    for _ in range(2):
        create(name="見出し", goal="", goal_name="登録")
    assert {experiment.key for experiment in project.experiments.all()} == {"test", "test-2"}
    assert project.goals.get().name == "登録"


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        ("url", "", "address of the page"),
        ("url", "javascript:alert(1)", "full address"),
        ("url", "ftp://example.com/", "https://"),
        ("variants", "1", "greater than or equal to 2"),
        ("variants", "101", "less than or equal to 100"),
        ("key", "a/b", "letters, digits"),
        ("goal_name", "", "Name the goal"),
        ("name", "a\0", "Null"),
    ],
)
def test_bad_input_is_refused_by_its_field_and_nothing_is_made(
    create, project, field, typed, cause
):
    response = create(hypothesis="Kept as typed", **{field: typed})
    assert cause in refusal(response, field)
    assert "Kept as typed" in response.text
    assert not project.experiments.exists()
    assert not project.goals.exists()


@pytest.mark.parametrize(
    ("pasted", "pattern"),
    [
        ("https://a.com/p?utm_source=x&gclid=1#top", "https://a.com/p"),
        ("https://a.com/?product=7&utm_medium=x", "https://a.com/?product=7"),
        ("https://a.com/#/cart", "https://a.com/#/cart"),
    ],
)
def test_a_pasted_address_targets_its_page_not_its_campaign(pasted, pattern):
    assert page_rule(pasted)["values"] == [pattern]
