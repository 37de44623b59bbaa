from typing import Annotated, Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments import lifecycle
from experiments.analysis.ranking import Standings
from experiments.api.bodies import read_bytes
from experiments.api.pagination import PageQuery, Pages
from experiments.api.shapes import json_field, schema_of
from experiments.api.views.base import ExperimentView
from experiments.delivery.parsing import Id, parse
from experiments.models.ranking import MAX_ITEMS, MAX_NAME_LENGTH

_AT_MOST = msgspec.Meta(max_length=MAX_ITEMS)


class NewItem(msgspec.Struct, forbid_unknown_fields=True):
    key: Id
    name: Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)] | None = None


class AllItems(msgspec.Struct, forbid_unknown_fields=True):
    items: Annotated[list[NewItem], _AT_MOST]


class ItemChanges(msgspec.Struct, forbid_unknown_fields=True):
    add: Annotated[list[NewItem], _AT_MOST] = []
    remove: Annotated[list[Id], _AT_MOST] = []


class ItemTotal(msgspec.Struct):
    item_count: int


class ItemSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField()
    impressions = serializers.IntegerField()
    conversions = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True, help_text="As it would be in first place.")
    interval = json_field(tuple[float, float], allow_null=True, required=True)
    mean_position = serializers.FloatField(allow_null=True)


class Items(ExperimentView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=ItemSerializer(many=True))
    def get(self, request: Request, key: str) -> Response:
        """List a ranking's items with their results."""
        self.query(PageQuery)
        pages = Pages()
        shown = pages.paginate_queryset(self.experiment.items.filter(active=True), request, self)
        rows = {row["key"]: row for row in Standings.of(self.experiment).rows()}
        return pages.get_paginated_response([rows[i.key] for i in shown or () if i.key in rows])

    @extend_schema(
        request={"application/json": schema_of(AllItems)}, responses={200: schema_of(ItemTotal)}
    )
    def put(self, request: Request, key: str) -> Response:
        """Replace a ranking's items.

        Those that stay keep their results, and so does one that is removed and comes back.
        """
        return self._change(parse(read_bytes(request), AllItems).items, replace=True)

    @extend_schema(
        request={"application/json": schema_of(ItemChanges)}, responses={200: schema_of(ItemTotal)}
    )
    def patch(self, request: Request, key: str) -> Response:
        """Add, rename and remove items."""
        changes = parse(read_bytes(request), ItemChanges)
        return self._change(changes.add, remove=changes.remove)

    def _change(self, items: list[NewItem], **how: Any) -> Response:
        add = {item.key: item.name for item in items}
        lifecycle.change_items(self.experiment, by=self.by, add=add, **how)
        return Response({"item_count": self.experiment.items.filter(active=True).count()})
