import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments import lifecycle
from experiments.dashboard.forms.fields import PercentField
from tests.support.pages import as_shown, refusal, submit, url_of

EVERY_CHANGE = [
    {"type": "text", "selector": "h1", "value": " Two\nlines </script> "},
    {"type": "html", "selector": "p", "value": "<img src=x onerror=alert(1)>"},
    {"type": "link", "selector": "a", "value": "/buy"},
    {"type": "image", "selector": "img", "value": "https://example.com/a.png"},
    {"type": "style", "selector": "a", "value": {"color": "red", "background": 'url("a;b.png")'}},
    {"type": "hide", "selector": ".ad"},
    {"type": "move", "selector": "#a", "position": "append", "target": "#b"},
    {"type": "css", "value": "h1 { margin: 0 }"},
    {"type": "javascript", "selector": "", "value": "run()"},
]


@pytest.fixture
def draft(make_experiment):
    return make_experiment(start=False, assigned_by="browser", url="https://example.com/")


def weights(experiment):
    return pytest.approx(experiment.allocations.last().weights)


def test_a_variant_takes_changes_a_redirect_and_a_payload(signed_in, draft):
    rows = [
        {"type": "text", "selector": "h1", "value": "One\r\nTwo"},
        {"type": "hide", "selector": "((", "DELETE": "on"},
        {"type": "style", "selector": "a", "value": "color: red; font-size: 2rem"},
    ]
    typed = {"redirect": "example.com/b", "payload": '{"price": 29}'}
    submit(signed_in, url_of("variant", draft, "b"), rows, **typed)
    variant = draft.variants.get(key="b")
    assert [c["value"] for c in variant.changes] == [
        "One\nTwo",
        {"color": "red", "font-size": "2rem"},
    ]
    assert (variant.redirect, variant.payload) == ("https://example.com/b", {"price": 29})


@pytest.mark.parametrize("payload", [{"é": [1.5]}, {}, 0, False, "text"])
def test_a_new_key_keeps_all_that_the_variant_shows(signed_in, make_experiment, payload):
    shown = {"key": "b", "changes": EVERY_CHANGE, "payload": payload, "weight": 3}
    draft = make_experiment(variants=["a", shown, "c"], start=False, assigned_by="browser")
    submit(signed_in, url_of("variant", draft, "b"), key="bold")
    assert draft.variants.values(*shown).get(position=1) == shown | {"key": "bold"}


@pytest.mark.parametrize(
    ("row", "field", "cause"),
    [
        ({"type": "text", "selector": "h1 >", "value": "x"}, "selector", "not a valid CSS"),
        ({"type": "text", "value": "x"}, "selector", "A selector is needed"),
        ({"type": "move", "selector": "a", "position": "after"}, "target", "A selector is needed"),
        ({"type": "link", "selector": "a", "value": "javascript:x()"}, "value", "A link is"),
        ({"type": "style", "selector": "a", "value": "just red"}, "value", "CSS properties"),
    ],
)
def test_a_bad_change_is_refused_in_its_own_row(signed_in, draft, row, field, cause):
    good = {"type": "text", "selector": "h1", "value": "Kept as typed"}
    response = submit(signed_in, url_of("variant", draft, "b"), [good, row])
    assert cause in refusal(response, field, row=1)
    assert "Kept as typed" in response.text
    assert draft.variants.get(key="b").changes == []


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        ("payload", "{'a': 1}", "line 1 column 2"),
        ("payload", "[" * 5_000, "not valid JSON"),
        ("payload", "NaN", "finite"),
        ("payload", '"\\ud800"', "surrogate"),
        ("key", "a", "Two variants"),
        ("redirect", "https://user:secret@example.com/", "password"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_field_is_refused_with_the_cause(signed_in, draft, field, typed, cause):
    response = submit(signed_in, url_of("variant", draft, "b"), **{field: typed})
    assert cause in refusal(response, field)


def test_an_edit_that_the_start_overtook_is_refused_not_dropped(signed_in, draft):
    url = url_of("variant", draft, "b")
    typed = as_shown(signed_in, url) | {"payload": "1"}
    lifecycle.start(draft, by="tests")
    assert "Nothing was saved" in refusal(signed_in.post(url, typed))


def test_a_running_variant_can_be_renamed_and_shows_the_same(signed_in, make_experiment):
    running = make_experiment(
        variants=["a", {"key": "b", "changes": EVERY_CHANGE}], assigned_by="browser"
    )
    submit(signed_in, url_of("variant", running, "b"), [], name="Bold")
    variant = running.variants.get(key="b")
    assert (variant.name, variant.changes) == ("Bold", EVERY_CHANGE)


def test_the_split_and_the_traffic_change_in_mid_run(signed_in, make_experiment):
    running = make_experiment()
    typed = {"weight-a": "20", "weight-b": "80", "traffic": "12.5"}
    submit(signed_in, url_of("experiment-variants", running), **typed)
    running.refresh_from_db()
    assert (weights(running), running.traffic) == ([0.2, 0.8], 0.125)


def test_saving_rounded_shares_as_shown_keeps_the_allocation(signed_in, make_experiment):
    running = make_experiment(variants=[{"key": "a", "weight": 2}, "b"])
    assert submit(signed_in, url_of("experiment-variants", running), traffic=50).status_code == 302
    assert running.allocations.count() == 1


def test_a_split_of_nothing_is_refused(signed_in, draft):
    typed = {"weight-a": "0", "weight-b": "0"}
    assert "above 0" in refusal(submit(signed_in, url_of("experiment-variants", draft), **typed))


def test_a_variant_added_to_a_draft_gets_an_even_share(signed_in, draft):
    submit(signed_in, url_of("experiment-variants", draft), **{"weight-a": 60, "weight-b": 40})
    submit(signed_in, url_of("variant-new", draft))
    assert list(draft.variants.values_list("key", "weight")) == [("a", 0.6), ("b", 0.4), ("c", 0.5)]
    signed_in.post(url_of("variant-remove", draft, "b"))
    page = signed_in.post(url_of("variant-remove", draft, "c"), follow=True)
    assert "2 to 100 variants" in page.text
    assert [variant.key for variant in draft.variants.all()] == ["a", "c"]


def test_a_bandit_gains_retires_and_regains_a_variant(signed_in, make_experiment):
    bandit = make_experiment(mode="thompson")
    typed = {"floor": "2", "prior_rate": "4.5", "prior_visitors": "300"}
    submit(signed_in, url_of("variant-new", bandit), **typed)
    assert list(bandit.variants.values_list(*typed).last()) == [0.02, 0.045, 300]
    signed_in.post(url_of("variant-remove", bandit, "b"))
    assert weights(bandit) == [0.5, 0, 0.5]
    signed_in.post(url_of("variant-restore", bandit, "b"))
    assert weights(bandit) == [1 / 3] * 3


def test_half_a_prior_is_refused(signed_in, make_experiment):
    bandit = make_experiment(mode="thompson")
    response = submit(signed_in, url_of("variant", bandit, "b"), prior_rate="5")
    assert "needs both" in refusal(response, "prior_visitors")


def test_a_classical_tests_split_is_not_offered(signed_in, make_experiment):
    running = make_experiment(planned_visitors=1_000)
    assert list(as_shown(signed_in, url_of("experiment-variants", running))) == ["traffic"]


@given(st.floats(0, 1))
def test_a_percentage_left_as_shown_is_no_change(fraction):
    field = PercentField()
    shown = field.prepare_value(fraction)
    assert not field.has_changed(fraction, shown)
    assert field.clean(shown) == pytest.approx(fraction, rel=1e-5)
