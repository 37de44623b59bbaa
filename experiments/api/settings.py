"""The Django settings of the API."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "experiments.api.schema.Operation",
    "EXCEPTION_HANDLER": "experiments.api.errors.handle",
    "NON_FIELD_ERRORS_KEY": "__all__",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Liftwise API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Send JSON with the header `Authorization: Bearer SECRET_KEY`. The key selects the "
        "project. Times are ISO 8601 with an offset, and rates and lifts are fractions."
    ),
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [
        "experiments.api.lean_schema.add_routes",
        "experiments.api.schema.add_structs",
        "experiments.api.examples.add_examples",
    ],
}
