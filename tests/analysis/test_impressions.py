import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments import lifecycle
from experiments.analysis import counting
from experiments.delivery import links, store
from experiments.models import Backlog, Event
from experiments.models.fields import DAY
from experiments.models.ranking import Impression, ItemCount


class Shop:
    def __init__(self, project):
        self.project = project
        self.ranking = lifecycle.create_ranking(
            project, by="tests", key="top", name="Top", goal="click", items=dict.fromkeys("xyz")
        )
        self.ids = dict(self.ranking.items.values_list("key", "id"))

    def show(self, visitor, items, day):
        Impression.objects.create(
            project=self.project,
            experiment=self.ranking,
            visitor=visitor,
            time=day * DAY,
            items=str([self.ids[key] for key in items]),
        )
        Backlog.revisit(self.project.pk, [visitor])

    def click(self, visitor, item, day, goal="click"):
        store.add_events([store.EventRow(self.project.pk, visitor, goal, day * DAY, item=item)])

    def link(self, visitor, user):
        links.link(self.project.pk, [links.Pair(visitor, user, True)])

    def fold(self):
        counting.catch_up(self.project.pk)

    def counts(self, column="conversions"):
        self.fold()
        rows = ItemCount.objects.values_list("item__key", "position", column)
        return {(key, position): number for key, position, number in rows if number}


@pytest.fixture
def shop(project):
    return Shop(project)


def test_every_position_of_every_list_is_an_impression(shop):
    shop.show("ann", "xy", 1)
    shop.fold()
    shop.show("ann", "xz", 2)

    assert shop.counts("impressions") == {("x", 0): 2, ("y", 1): 1, ("z", 1): 1}


def test_a_conversion_goes_to_the_last_list_before_it_that_had_the_item(shop):
    for day, items in enumerate(["xyz", "yx", "z", "zyx"]):
        shop.show("ann", items, day * 2)
    shop.click("ann", "x", 5)

    assert shop.counts() == {("x", 1): 1}


def test_an_impression_converts_once(shop):
    shop.show("ann", "xy", 1)
    shop.click("ann", "y", 1)
    shop.fold()
    shop.click("ann", "y", 2)

    assert shop.counts() == {("y", 1): 1}


@pytest.mark.parametrize(
    "click",
    [
        ("ann", "x", 0),
        ("ann", "x", 9),
        ("ann", "z", 2),
        ("ann", "unknown", 2),
        ("ann", None, 2),
        ("bob", "x", 2),
        ("ann", "x", 2, "signup"),
    ],
)
def test_an_event_that_no_list_explains_is_not_counted(shop, click):
    shop.show("ann", "xy", 1)
    shop.click(*click)

    assert shop.counts() == {}


def test_a_link_that_comes_last_still_credits_the_item(shop):
    shop.show("anonymous", "xy", 1)
    shop.click("ann", "y", 2)
    shop.fold()
    shop.link("anonymous", "ann")

    assert shop.counts() == {("y", 1): 1}


def test_a_list_that_arrives_late_takes_the_conversion_over(shop):
    shop.show("ann", "xy", 1)
    shop.click("ann", "y", 3)
    shop.fold()
    shop.show("ann", "y", 2)

    assert shop.counts() == {("y", 0): 1}


@pytest.mark.parametrize(
    "damage",
    [
        lambda: ItemCount.objects.update(impressions=9),
        lambda: ItemCount.objects.all().delete(),
        lambda: Event.objects.all().delete(),
        lambda: Impression.objects.all().delete(),
    ],
)
def test_a_recount_finds_and_mends_damage(shop, project, damage):
    shop.show("ann", "xy", 1)
    shop.click("ann", "y", 2)
    shop.fold()
    damage()

    assert not counting.repair(project.pk).clean

    lists = Impression.objects.count()
    assert sum(shop.counts("impressions").values()) == 2 * lists
    assert sum(shop.counts().values()) == lists * Event.objects.count()
    assert counting.audit(project.pk).clean


VISITORS, DAYS = st.sampled_from(["ann", "bob", "cy"]), st.integers(0, 12)
STEPS = st.one_of(
    st.tuples(st.just("show"), VISITORS, st.sampled_from(["xyz", "zx", "y"]), DAYS),
    st.tuples(st.just("click"), VISITORS, st.sampled_from("xyz"), DAYS),
    st.tuples(st.just("link"), VISITORS, VISITORS),
    st.tuples(st.just("fold")),
)


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=6, max_size=16))
def test_counts_equal_a_recount_in_any_order_of_arrival(shop, project, steps):
    with transaction.atomic():
        for name, *arguments in steps:
            getattr(shop, name)(*arguments)
        assert counting.audit(project.pk).clean
        folded = shop.counts(), shop.counts("impressions")

        ItemCount.objects.all().delete()
        Impression.objects.update(counted="")
        Backlog.revisit(project.pk, ["ann", "bob", "cy"])

        assert (shop.counts(), shop.counts("impressions")) == folded
        transaction.set_rollback(True)
