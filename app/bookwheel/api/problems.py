"""Every error leaves as an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from bookwheel.errors import BookwheelError, first_complaint

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "60"},
    503: {"Retry-After": "5"},
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    headers = {"Cache-Control": "no-store", **_HEADERS.get(status, {}), **(headers or {})}
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


async def handle(request: Request, error: Exception) -> Response:
    match error:
        case BookwheelError():
            return problem(error.status, str(error))
        case RequestValidationError():
            return problem(422, first_complaint(error.errors()))
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
    raise error


HANDLED = (BookwheelError, RequestValidationError, HTTPException)
