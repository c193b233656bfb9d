"""Routers that say who may call them. A caller is admitted before the body is even read."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote

from fastapi import APIRouter, Path, Request, Response
from fastapi.routing import APIRoute
from starlette.convertors import Convertor, register_url_convertor

from bookwheel.api.examples import PATRON, TITLE
from bookwheel.api.problems import MEDIA_TYPE, Problem
from bookwheel.service.access import Access, Caller, Who
from bookwheel.service.recommendations import Recommendations
from bookwheel.service.worker.runtime import Runtime

UserId = Annotated[
    str, Path(description="The patron's id in the library system", examples=[PATRON])
]
TitleId = Annotated[str, Path(description="The title's id in the catalog", examples=[TITLE])]
CarouselId = Annotated[str, Path(description="The `id` of a carousel, from the list of them")]

_PROBLEM = {
    "description": "A problem document",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


class Services(NamedTuple):
    runtime: Runtime
    access: Access
    recommendations: Recommendations


def services(request: Request) -> Services:
    found: Services = request.app.state.services
    return found


def caller(request: Request) -> Caller:
    admitted: Caller = request.scope["caller"]
    return admitted


def router_for(*allowed: Who, tag: str) -> APIRouter:
    security = [{} if who == "anyone" else {who: list[str]()} for who in allowed]

    class GuardedRoute(APIRoute):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            stated = {"security": security} if any(security) else {}
            options["openapi_extra"] = stated | (options.get("openapi_extra") or {})
            super().__init__(*arguments, **options)

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handler = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                scheme, _, credential = request.headers.get("authorization", "").partition(" ")
                request.scope["caller"] = await services(request).access.admit(
                    allowed,
                    credential.strip() if scheme.lower() == "bearer" else "",
                    request.path_params.get("user_id"),
                )
                response = await handler(request)
                if caller(request).role != "anyone":
                    response.raw_headers.append((b"cache-control", b"private, no-store"))
                return response

            return guarded

    return APIRouter(
        route_class=GuardedRoute, tags=[tag], responses={"4XX": _PROBLEM, 503: _PROBLEM}
    )


class _Id(Convertor[str]):
    """`{name:id}` in a route: any text, percent-encoded."""

    regex = "[^/]+"

    def convert(self, value: str) -> str:
        # No stored id holds NUL, and Postgres refuses to compare with it.
        return unquote(value).replace("\0", "\ufffd")


register_url_convertor("id", _Id())
