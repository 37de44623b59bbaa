from typing import Any

from django.db.models import QuerySet
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request

from experiments.api.views.base import ProjectView, Row


class PrivateView(ProjectView):
    """For secrets and people's addresses, which a read-only key may not read."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not self.key.can_write:
            raise PermissionDenied("This needs a key that can write.")

    def numbered(self, rows: QuerySet[Row], number: int, field: str = "id") -> Row:
        if row := rows.filter(**{field: number}).first():
            return row
        raise NotFound({field: f"There is no {rows.model._meta.verbose_name} {number}."})
