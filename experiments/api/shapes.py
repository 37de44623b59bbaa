"""JSON Schemas of msgspec types, for the OpenAPI schema."""

from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

# The structs that `schema_of` has met, by name.
COMPONENTS: dict[str, Any] = {}


def schema_of(shape: Any) -> dict[str, Any]:
    (schema,), components = msgspec.json.schema_components(
        [shape], ref_template="#/components/schemas/{name}"
    )
    # JSON Schema's regular expressions are JavaScript's, which have no \Z.
    components = msgspec.json.decode(msgspec.json.encode(components).replace(rb"\\Z", b"$"))
    for name, component in components.items():
        if COMPONENTS.setdefault(name, component) != component:
            raise TypeError(f"Two structs of the API are named {name}.")
    return schema


def json_field(shape: Any, **options: Any) -> serializers.JSONField:
    """A field that the schema describes as `shape`. The model's validators check it."""
    field: serializers.JSONField = extend_schema_field(schema_of(shape))(
        type("Shaped", (serializers.JSONField,), {})
    )(**{"required": False, **options})
    return field
