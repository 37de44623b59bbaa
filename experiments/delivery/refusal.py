from typing import Any


class Refusal(Exception):
    """A request, or a row of one, that is turned down. Nothing of it is stored."""

    retry_after = 1  # Seconds, for a 429 or 503.

    def __init__(self, status: int, field: str | None, message: str) -> None:
        super().__init__(message)
        self.status, self.field, self.message = status, field, message

    def within(self, path: str) -> "Refusal":
        """The same refusal, for a row that sits at `path` in the request."""
        return Refusal(self.status, f"{path}.{self.field}" if self.field else path, self.message)

    def body(self) -> dict[str, Any]:
        return {"errors": [{"field": self.field, "message": self.message}]}
