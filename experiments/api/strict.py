"""Serializers that refuse what DRF would ignore or coerce."""

import math
from collections.abc import Mapping
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from django.db import models
from django.utils import timezone
from rest_framework import serializers

JSON_TYPES: list[tuple[Any, tuple[type, ...], str]] = [
    (serializers.BooleanField, (bool,), "true or false"),
    (serializers.IntegerField | serializers.FloatField, (int, float), "a number"),
    (serializers.CharField | serializers.ChoiceField | serializers.DateTimeField, (str,), "text"),
]


# Refuses unknown fields by name, since a misspelt setting would silently not apply. A docstring
# here would describe every subclass in the schema.
class Query(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            causes = {name: self.cause_to_refuse(name, data[name]) for name in list(data)[:100]}
            if refused := {name: [cause] for name, cause in causes.items() if cause}:
                raise serializers.ValidationError(refused)
        return super().to_internal_value(data)

    def cause_to_refuse(self, name: str, value: object) -> str | None:
        if name in self.fields:
            return None
        near = get_close_matches(name[:64], list(self.fields), 1)
        return "There is no such field." + (f" Did you mean “{near[0]}”?" if near else "")


# Also holds each field to its JSON type.
class Body(Query):
    def cause_to_refuse(self, name: str, value: object) -> str | None:
        field = self.fields.get(name)
        if field is None:
            return super().cause_to_refuse(name, value)
        if field.read_only:
            # What was read can be sent back as it is.
            unchanged = self.instance and self.to_representation(self.instance)[name] == value
            return None if unchanged else "This field is read-only."
        # DRF judges a list's length last, after every item of it.
        most = field.max_length if isinstance(field, serializers.ListField) else None
        if most and isinstance(value, list) and len(value) > most:
            return f"Give at most {most:,}."
        for kind, types, wanted in JSON_TYPES:
            if isinstance(field, kind) and value is not None and type(value) not in types:
                return f"This must be {wanted}."
        return None


class Time(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        if timezone.is_naive(value):
            raise serializers.ValidationError("Give an offset, as in 2030-01-31T09:00:00+01:00.")
        if not 1970 <= value.year < 3000:
            raise serializers.ValidationError("Give a time between the years 1970 and 2999.")
        return super().enforce_timezone(value)


class ModelBody(Body, serializers.ModelSerializer[Any]):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.DateTimeField: Time,
    }

    def build_standard_field(self, field_name: str, model_field: Any) -> Any:
        field, options = super().build_standard_field(field_name, model_field)
        if options.get("min_value") == math.ulp(0):  # The model says "above 0" in its own words.
            options["min_value"] = 0
        return field, options
