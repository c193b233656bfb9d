"""Put the application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from bookwheel.api import examples, problems, staff, widget
from bookwheel.api.middleware import MAX_BODY_BYTES, Envelope
from bookwheel.api.routes import (
    account,
    carousels,
    events,
    koha,
    operations,
    patrons,
    picks,
    records,
    reference,
    rows,
)
from bookwheel.api.routing import Services
from bookwheel.service.access import Access
from bookwheel.service.recommendations import Recommendations
from bookwheel.service.worker.runtime import start_runtime
from bookwheel.settings import Settings
from bookwheel.store.db.policy import PolicyUse

_ROUTERS = (
    carousels.catalog,
    carousels.patron,
    carousels.public,
    carousels.public_or_patron,
    picks.router,
    rows.public,
    rows.public_or_patron,
    account.router,
    records.router,
    koha.router,
    patrons.router,
    events.router,
    operations.router,
    reference.router,
    *staff.ROUTERS,
    widget.router,
)
_CREDENTIALS = {
    "catalog": "A key from `bookwheel keys add NAME --role catalog`. Never send it to a browser.",
    "staff": "A key from `bookwheel keys add NAME --role staff`.",
    "patron": "A token from `POST /users/{user_id}/tokens`.",
    "account": "The same, asked for with `purpose=account`.",
}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["securitySchemes"] = {
            name: {"type": "http", "scheme": "bearer", "description": description}
            for name, description in _CREDENTIALS.items()
        }
        for name, body in examples.BODIES.items():
            document["components"]["schemas"][name]["examples"] = [body]
        operations = (each for path in document["paths"].values() for each in path.values())
        for parameter in (one for each in operations for one in each.get("parameters", ())):
            if "examples" in parameter["schema"]:  # from where Swagger UI does not prefill it
                parameter["example"] = parameter["schema"]["examples"][0]
        return document


def create_app(
    settings: Settings, policy: PolicyUse = "keep", home: APIRouter = reference.home
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with start_runtime(settings, policy) as runtime:
            app.state.services = Services(runtime, Access(runtime), Recommendations(runtime))
            yield

    app = _Api(
        title="Bookwheel",
        summary="Personal book carousels for a library's web catalog",
        version=version("bookwheel"),
        lifespan=lifespan,
        redirect_slashes=False,
        strict_content_type=False,  # credentials are never cookies, so there is nothing to forge
        telemetry={"tracing": False, "metrics": False, "logs": False},  # paths hold patrons' ids
        docs_url=None,
        redoc_url=None,
        exception_handlers=dict.fromkeys(problems.HANDLED, problems.handle),
    )
    app.root_path = settings.root_path
    for router in (*_ROUTERS, home):
        app.include_router(router)
    # For bodies of unstated length.
    app.add_middleware(RequestBodyLimitMiddleware, MAX_BODY_BYTES)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=("GET", "POST", "PUT", "DELETE"),
            allow_headers=("Authorization",),
            max_age=7_200,
        )
    app.add_middleware(Envelope)
    return app
