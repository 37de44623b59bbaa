from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from experiments.api.strict import Query


class Pages(CursorPagination):
    """Newest first. Rows added meanwhile do not shift the pages that follow."""

    ordering = "-id"
    page_size = 50
    max_page_size = 200
    page_size_query_param = "limit"

    def decode_cursor(self, request: Request) -> Cursor | None:
        try:
            cursor = super().decode_cursor(request)
            if cursor and cursor.position is not None:
                serializers.IntegerField(min_value=0, max_value=2**62).run_validation(
                    cursor.position
                )
        except APIException:
            cause = "Take the cursor from “next” or “previous” of an earlier page."
            raise serializers.ValidationError({"cursor": cause}) from None
        return cursor


class PageQuery(Query):
    cursor = serializers.CharField(required=False, help_text="From `next` or `previous`.")
    limit = serializers.IntegerField(
        min_value=1, max_value=Pages.max_page_size, default=Pages.page_size
    )
