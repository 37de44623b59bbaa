"""A customer's site with the tag on it, and what its visitors leave in the database."""

from dataclasses import dataclass
from typing import Any

from experiments import lifecycle
from experiments.delivery.snippet import install_tag
from tests.support.processes import wait_until

HEADLINE = {"type": "text", "selector": "h1", "value": "Variant"}
BODY = "<h1>Original</h1>"


def rule(attribute, operator, *values):
    return {"attribute": attribute, "operator": operator, "values": list(values)}


def on(*patterns):
    return [rule("url", "is", *patterns)]


def stored(model, count=1, **fields):
    """Waits for this many rows, and returns all that there are."""
    rows = model.objects.filter(**fields).order_by("pk")
    wait_until(lambda: rows.count() >= count, 20, f"{count} {model.__name__} rows")
    return list(rows)


def settle(page):
    """Waits until the collector has answered all that the page has reported."""
    page.wait_for_function("() => !Object.keys(localStorage).some((k) => k.endsWith('outbox'))")


def posts_of(page):
    """A list that fills with the rows that the page sends."""
    rows = []
    page.on("request", lambda r: "/c/" in r.url and rows.extend(r.post_data_json["rows"]))
    return rows


@dataclass
class Shop:
    site: Any
    project: Any
    make_experiment: Any

    def tag(self, **options):
        return install_tag(self.project.public_key, **options)

    def page(self, path="/", body=BODY, *, head="", tag=None, **options):
        start = f"<!doctype html><html lang=en><title>Shop</title>{tag or self.tag()}{head}"
        return self.site.add(path, f"{start}<body>{body}", **options)

    def at(self, host, path="/"):
        """The same site under another name. Chromium resolves *.localhost to this machine."""
        return self.site.url.replace("localhost", f"{host}.localhost") + path

    def experiment(self, *changes, key="headline", weights=(0, 1), variant=None, **fields):
        """By default every visitor gets b, which changes the headline."""
        variant = {"changes": list(changes) or [HEADLINE]} if variant is None else variant
        variants = [
            {"key": "a", "weight": weights[0]},
            {"key": "b", "weight": weights[1], **variant},
        ]
        return self.make_experiment(key, variants, assigned_by="browser", **fields)

    def goal(self, key, **trigger):
        return lifecycle.save_goal(self.project, by="tests", key=key, trigger=trigger)

    def configure(self, **fields):
        self.project.refresh_from_db()
        vars(self.project).update(fields)
        self.project.save()
