"""The lean routes in the OpenAPI schema, from the structs that they read and write."""

from typing import Any

from experiments.api.schema import described, refusals
from experiments.api.shapes import schema_of
from experiments.delivery import ranking, routes
from experiments.delivery.enrolment import Decision
from experiments.integrations import openfeature

PUBLIC_KEY = {
    "type": "http",
    "scheme": "bearer",
    "description": "The public key, `pk_…`. It reaches only `app` experiments.",
}
KEY = {"in": "path", "name": "key", "required": True, "schema": {"type": "string"}}


def add_routes(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["securitySchemes"]["publicKey"] = PUBLIC_KEY
    for path, operation in (_visitors() | _ranking() | _openfeature()).items():
        if "{key}" in path:
            operation["parameters"] = [KEY]
        result["paths"][path] = {"post": operation}
    return result


def _visitors() -> dict[str, dict[str, Any]]:
    return {
        "/api/v1/decide": _operation(
            "decide",
            "Choose a visitor's variant",
            "Stores the exposure, unless `expose` is false. A visitor who does not take part gets "
            "the control, or the variant that was rolled out.",
            routes.Decide,
            Decision,
        ),
        "/api/v1/identify": _operation(
            "identify",
            "Link a visitor to a user",
            "From then on the two ids are one visitor, also in what was stored before.",
            routes.Identify,
            routes.Linked,
        ),
        "/api/v1/events": _operation(
            "send_events",
            "Report up to 1,000 events",
            "All are stored, or none. An event with an `id` counts once, however often it is sent.",
            routes.Events,
            routes.Accepted,
        ),
        "/api/v1/exposures": _operation(
            "send_exposures",
            "Report up to 1,000 exposures",
            "For variants that your own sender chose, or that were fetched before being shown.",
            routes.Exposures,
            routes.Accepted,
        ),
    }


def _ranking() -> dict[str, dict[str, Any]]:
    operation = _operation(
        "rank",
        "Rank the items for a visitor",
        "The best `count` items of a fresh draw. The list is stored as shown, in this order.",
        ranking.Rank,
        ranking.Ranked,
    )
    return {ranking.RANK.path: operation | {"tags": ["Rankings"]}}


def _openfeature() -> dict[str, dict[str, Any]]:
    one = _operation(
        "evaluate_flag",
        "Evaluate one flag",
        "OFREP's single evaluation. It stores the exposure.",
        openfeature.FlagRequest,
        openfeature.Flag,
    )
    bulk = _operation(
        "evaluate_flags",
        "Evaluate all flags",
        "OFREP's bulk evaluation. It counts nobody: report an exposure when a flag is read.",
        openfeature.FlagRequest,
        openfeature.Flags,
    )
    for operation in (one, bulk):
        operation["tags"] = ["OpenFeature"]
        del operation["responses"]["404"], operation["responses"]["409"]
        operation["responses"]["400"] = described("It was not evaluated.", openfeature.FlagFailure)
    one["responses"]["404"] = described("There is no such flag.", openfeature.FlagFailure)
    bulk["responses"]["304"] = {"description": "The answer is the one with this ETag."}
    bulk["parameters"] = [{"in": "header", "name": "If-None-Match", "schema": {"type": "string"}}]
    return {openfeature.EVALUATE_ONE.path: one, openfeature.EVALUATE_ALL.path: bulk}


def _operation(
    name: str, summary: str, description: str, request: type, answer: type
) -> dict[str, Any]:
    return {
        "operationId": name,
        "summary": summary,
        "description": description,
        "tags": ["Visitors"],
        "security": [{"secretKey": []}, {"publicKey": []}],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": schema_of(request)}},
        },
        "responses": {"200": described("Done.", answer)}
        | refusals("400", "401", "403", "404", "409", "413", "429", "503"),
    }
