"""OpenFeature's Remote Evaluation Protocol (OFREP 0.3). A flag is an experiment."""

from hashlib import blake2b
from typing import Any, Literal, NamedTuple

import msgspec

from experiments.delivery import enrolment
from experiments.delivery.config import ExperimentConfig, ProjectConfig
from experiments.delivery.enrolment import Ask, Decision
from experiments.delivery.http import JSON, Call, Request, Response, Route
from experiments.delivery.parsing import Attributes, Id, convert, read_json
from experiments.delivery.refusal import Refusal

ErrorCode = Literal[
    "PARSE_ERROR", "TARGETING_KEY_MISSING", "INVALID_CONTEXT", "FLAG_NOT_FOUND", "GENERAL"
]


class FlagContext(msgspec.Struct, rename="camel"):
    """`targetingKey` is the visitor. The other fields are attributes, except lists and objects."""

    targeting_key: Id


class FlagRequest(msgspec.Struct):
    context: FlagContext


class FlagMetadata(msgspec.Struct, omit_defaults=True, gc=False):
    enrolled: bool
    allocation: int | msgspec.UnsetType = msgspec.UNSET


class Flag(msgspec.Struct, gc=False):
    """Without a `value`, the provider uses the default in the caller's code."""

    key: str
    reason: Literal["SPLIT", "STATIC", "DISABLED"]
    variant: str
    metadata: FlagMetadata
    value: Any = msgspec.UNSET


class Flags(msgspec.Struct):
    flags: list[Flag]


class FlagFailure(msgspec.Struct, rename="camel"):
    error_code: ErrorCode
    error_details: str
    key: str | msgspec.UnsetType = msgspec.UNSET


class _Failure(Refusal):
    def __init__(self, key: str | None, code: ErrorCode, details: str) -> None:
        super().__init__(404 if code == "FLAG_NOT_FOUND" else 400, None, details)
        self._failure = FlagFailure(code, details, key or msgspec.UNSET)

    def body(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self._failure))


class _Context(msgspec.Struct, rename="camel"):
    targeting_key: Id
    context: Attributes


class _Evaluation(NamedTuple):
    key: str
    visitor: str
    attributes: Attributes
    known_etag: str


def _parse(request: Request) -> _Evaluation:
    key = request.params.get("key", "")
    try:
        body = read_json(request.body)
    except Refusal as refusal:
        raise _Failure(key, "PARSE_ERROR", refusal.message) from None
    context = body.get("context", {}) if isinstance(body, dict) else None
    if not isinstance(context, dict):
        raise _Failure(key, "INVALID_CONTEXT", 'Send {"context": {"targetingKey": "VISITOR"}}.')
    visitor = context.pop("targetingKey", None)
    if visitor in (None, ""):
        raise _Failure(key, "TARGETING_KEY_MISSING", "Give the visitor's id as targetingKey.")
    # Applications share one context among providers, so what no rule can use is no error.
    scalars = {name: v for name, v in context.items() if not isinstance(v, dict | list)}
    try:
        checked = convert({"targetingKey": visitor, "context": scalars}, _Context)
    except Refusal as refusal:
        raise _Failure(key, "INVALID_CONTEXT", f"{refusal.field}: {refusal.message}") from None
    return _Evaluation(key, visitor, checked.context, request.header(b"if-none-match"))


def _assigners(call: Call[_Evaluation]) -> tuple[str, ...]:
    return ("server", "app") if call.secret else ("app",)


def _evaluate_one(config: ProjectConfig, calls: list[Call[_Evaluation]]) -> list[Flag | Refusal]:
    asks: list[Ask | Refusal] = []
    for call in calls:
        key, visitor, attributes, _ = call.data
        try:
            experiment = enrolment.find(config, key, _assigners(call), call.secret)
            asks.append(Ask(experiment, visitor, attributes))
        except Refusal as refusal:
            code: ErrorCode = "FLAG_NOT_FOUND" if refusal.status == 404 else "GENERAL"
            asks.append(_Failure(key, code, refusal.message))
    decisions = iter(enrolment.decide(config, [ask for ask in asks if isinstance(ask, Ask)]))
    return [_flag(ask.experiment, next(decisions)) if isinstance(ask, Ask) else ask for ask in asks]


def _evaluate_all(config: ProjectConfig, calls: list[Call[_Evaluation]]) -> list[Response]:
    """Counts nobody: most of the flags that an app fetches are never read."""
    asked = [
        [
            Ask(experiment, call.data.visitor, call.data.attributes, expose=False)
            for experiment in config.experiments.values()
            if experiment.assigned_by in _assigners(call)
            if experiment.variants and not experiment.is_holdout
        ]
        for call in calls
    ]
    decisions = iter(enrolment.decide(config, [ask for asks in asked for ask in asks]))
    return [
        _tagged(Flags([_flag(ask.experiment, next(decisions)) for ask in asks]), call.data)
        for call, asks in zip(calls, asked, strict=True)
    ]


def _flag(experiment: ExperimentConfig, decision: Decision) -> Flag:
    metadata = FlagMetadata(decision.enrolled, decision.allocation or msgspec.UNSET)
    flag = Flag(experiment.key, "SPLIT", decision.variant, metadata)
    if not decision.enrolled:
        in_force = experiment.status == "running" or experiment.rollout
        flag.reason = "STATIC" if in_force else "DISABLED"
    if decision.payload is not None:
        flag.value = decision.payload
    elif all(variant.payload is None for variant in experiment.variants):
        flag.value = decision.variant
    return flag


def _tagged(flags: Flags, asked: _Evaluation) -> Response:
    body = msgspec.json.encode(flags)
    etag = f'"{blake2b(body, digest_size=16).hexdigest()}"'
    headers = [*JSON, (b"etag", etag.encode()), (b"access-control-expose-headers", b"etag")]
    # A proxy that compresses weakens the tag, so it is looked for and not compared.
    unchanged = etag in asked.known_etag
    return Response(304, b"", headers) if unchanged else Response(200, body, headers)


EVALUATE_ONE = Route("/ofrep/v1/evaluate/flags/{key}", _parse, _evaluate_one, public=True)
EVALUATE_ALL = Route("/ofrep/v1/evaluate/flags", _parse, _evaluate_all, public=True, writes=False)
ROUTES: list[Route[Any]] = [EVALUATE_ONE, EVALUATE_ALL]
