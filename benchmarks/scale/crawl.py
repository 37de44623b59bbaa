"""Finds every page that answers a GET, and counts its queries. Prints JSON for `pages`."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterator

import django
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from tests.support.install import EMAIL

ELSEWHERE = ("admin/", "api/", "accounts/", "e/")  # Listed below, or no page of ours.
VALUES = {"key": "year", "variant_key": "v1", "goal_key": "purchase"}
OF_EXPERIMENT = {
    "wide": ("", "variants/"),
    "page": ("", "launch/", "variants/"),
    "draft": ("launch/", "variants/", "goals/", "audience/", "edit/"),
    "shelf": ("", "items/"),
}
API = (
    *("experiments", "experiments/year/allocations", "experiments/year/weights"),
    *("goals", "goals/purchase/events", "goals/click/events"),  # Nobody has clicked.
)


def crawl(secret_key: str) -> dict[str, object]:
    from accounts.models import User

    owner = User.objects.get(email=EMAIL)
    project = owner.projects().get()
    client = Client(HTTP_HOST="127.0.0.1", HTTP_AUTHORIZATION=f"Bearer {secret_key}")
    client.force_login(owner)
    values = VALUES | {"project_id": project.pk, "organisation_id": project.organisation_id}
    experiments = f"/p/{project.pk}/experiments"
    paths = [
        *(f"/api/v1/experiments/{key}/report" for key in ("year", "page", "wide", "shelf")),
        *(f"/api/v1/{path}" for path in API),
        *_filled(_routes(get_resolver(), ""), values),
        f"{experiments}/?q=test",
        *(f"{experiments}/{key}/{tab}" for key, tabs in OF_EXPERIMENT.items() for tab in tabs),
        "/accounts/",
    ]
    pages = {path: path for path in paths} | dict(_admin_pages())
    found = {}
    for name, path in pages.items():
        status = client.get(path).status_code
        assert status < 500, f"{path} answered {status}."
        if status == 200:
            with CaptureQueriesContext(connection) as queries:
                client.get(path)
            found[name] = path, len(queries)
    return {"session": client.cookies[settings.SESSION_COOKIE_NAME].value, "pages": found}


def _routes(resolver: URLResolver, prefix: str) -> Iterator[str]:
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        if not route.startswith(ELSEWHERE) and "^" not in route:
            yield from _routes(entry, route) if isinstance(entry, URLResolver) else [route]


def _filled(routes: Iterator[str], values: dict[str, object]) -> Iterator[str]:
    for route in routes:
        template = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
        if set(re.findall(r"{(\w+)}", template)) <= values.keys():
            yield "/" + template.format(**values)


def _admin_pages() -> Iterator[tuple[str, str]]:
    yield "/admin/", "/admin/"
    for model in filter(admin.site.is_registered, apps.get_models()):
        listing = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        yield from ((path, path) for path in (listing, f"{listing}add/"))
        if first := model.objects.order_by("pk").first():
            yield f"{listing}N/change/", f"{listing}{first.pk}/change/"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "liftwise.settings"
    django.setup()
    logging.disable(logging.WARNING)
    print(json.dumps(crawl(sys.argv[1])))
