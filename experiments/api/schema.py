"""The OpenAPI schema: how views are described, and what is added to drf-spectacular's result."""

import re
from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from experiments.api.shapes import COMPONENTS, schema_of


class Cause(msgspec.Struct):
    field: str | None
    message: str


class Errors(msgspec.Struct):
    errors: list[Cause]


REFUSALS = {
    "400": "A field is missing, unknown or not valid. Nothing was changed.",
    "401": "The key is missing, unknown or revoked.",
    "403": "This key may not do this.",
    "404": "The project has nothing with this key.",
    "409": "The present state does not allow this.",
    "413": "The body is too large.",
    "429": "Too many requests. Wait for `Retry-After` seconds.",
    "503": "The database is busy or out of reach. It is safe to try again.",
}


def described(description: str, shape: Any) -> dict[str, Any]:
    return {
        "description": description,
        "content": {"application/json": {"schema": schema_of(shape)}},
    }


def refusals(*statuses: str) -> dict[str, Any]:
    return {status: described(REFUSALS[status], Errors) for status in statuses}


class SecretKeyScheme(OpenApiAuthenticationExtension):
    target_class = "experiments.api.keys.SecretKey"
    name = "secretKey"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "A secret key, `sk_…`."}


class Operation(AutoSchema):
    """Takes the summary and the id from a docstring's first line, and adds the refusals."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        summary, _, operation["description"] = operation["description"].partition("\n\n")
        operation["summary"] = summary.rstrip(".")
        statuses = ["400", "401", "403", "404", "409", "503"]
        operation["responses"] |= refusals(*statuses, *([] if self.method == "GET" else ["413"]))
        return operation

    def get_operation_id(self) -> str:
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", type(self.view).__name__).lower()
        verb = {"GET": "get", "PATCH": "edit"}.get(self.method, self.method.lower())
        return f"{verb}_{name.removeprefix('one_')}"

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2].capitalize()]


def add_structs(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    # drf-spectacular's "one of text and blank text" would refuse a blank, which is both.
    encoded = msgspec.json.encode(result["components"]["schemas"], enc_hook=str)
    schemas = msgspec.json.decode(encoded.replace(b'"oneOf":', b'"anyOf":'))
    if shared := schemas.keys() & COMPONENTS.keys():
        raise TypeError(f"A serializer and a struct share the name {min(shared)}.")
    result["components"]["schemas"] = dict(sorted((schemas | COMPONENTS).items()))
    return result
