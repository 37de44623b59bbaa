"""Log lines: one JSON object each, with no secret in it."""

import logging
import re

from pythonjsonlogger.json import JsonFormatter

# A secret key, and the password in a URL.
_SECRETS = re.compile(r"(?<=\bsk_)[0-9a-f]{8,}|(?<=://)[^/\s:@]*:[^/\s]+(?=@)")


class Formatter(JsonFormatter):
    def __init__(self) -> None:
        names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
        super().__init__(
            "%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp="time"
        )

    def format(self, record: logging.LogRecord) -> str:
        # Django names the request's path, which may hold a token. Its pattern holds none.
        if (request := vars(record).pop("request", None)) and hasattr(request, "path"):
            route = f"/{request.resolver_match.route}" if request.resolver_match else "a path"
            record.msg, record.args = record.getMessage().replace(request.path, route), ()
        return _SECRETS.sub("[hidden]", super().format(record))
