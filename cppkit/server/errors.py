"""Why a request gets no plan, in the one form that every error has."""

from cppkit.errors import CppkitError
from cppkit.records.base import Record

RETRY_SECONDS = 2
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}


class Cause(Record):
    message: str
    hint: str


class ErrorBody(Record):
    error: Cause


class HttpError(CppkitError):
    def __init__(self, status: int, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.status = status
        self.headers = _HEADERS.get(status, {})
        self.body = ErrorBody(error=Cause(message=message, hint=hint or ""))
