from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

PAGE = 2_000


def in_pages(rows: QuerySet[Any, Any], key: str) -> Iterator[Any]:
    """`key` is indexed, and each row's first field. No query stays open for a slow reader."""
    page = list(rows.order_by(key)[:PAGE])
    while page:
        yield from page
        page = list(rows.filter(**{f"{key}__gt": page[-1][0]}).order_by(key)[:PAGE])
