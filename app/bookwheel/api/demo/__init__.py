"""The sample catalog. It signs anyone in as a sample reader, so only `bookwheel demo` has it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from bookwheel.api.app import create_app
from bookwheel.api.routes.patrons import Token, TokenRequest, export_patron, issue_token
from bookwheel.api.routing import caller, router_for, services
from bookwheel.engine.carousels.strategies import Pick
from bookwheel.errors import NotFoundError
from bookwheel.sample.library import SampleReader
from bookwheel.service.access import Purpose
from bookwheel.service.records import PostedLoan, post_loans, title_number
from bookwheel.settings import Settings

_STATIC = Path(__file__).with_name("static")
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_RECORD = "/?title={id}"
_NEWCOMER = SampleReader("newcomer", "A new member", "No loans yet, so the visitors' rows show.")

router = router_for("anyone", tag="Demo")


def demo_settings(folder: Path) -> Settings:
    """The defaults, built without reading the environment or bookwheel.toml."""
    return Settings.model_construct(
        data_dir=folder, title_url=_RECORD, hold_url=_RECORD, availability_minutes=1e6
    )


def create_demo(settings: Settings, readers: Sequence[SampleReader]) -> FastAPI:
    home = APIRouter(include_in_schema=False)
    home.include_router(router)
    app = create_app(settings, home=home)
    app.state.readers = {reader.user_id: reader for reader in (*readers, _NEWCOMER)}
    app.mount("/demo/static", StaticFiles(directory=_STATIC))
    return app


@router.get("/")
async def catalog_page() -> FileResponse:
    return FileResponse(_STATIC / "index.html", headers={"content-security-policy": _POLICY})


@router.get("/demo/readers")
async def list_readers(request: Request) -> list[dict[str, str]]:
    return [reader._asdict() for reader in request.app.state.readers.values()]


@router.get("/demo/readers/{reader:id}/token")
async def sign_in(request: Request, reader: str, purpose: Purpose = "rows") -> Token:
    return await issue_token(
        request, _known(request, reader), TokenRequest(audience=None, purpose=purpose)
    )


@router.get("/demo/readers/{reader:id}/loans")
async def list_loans(request: Request, reader: str) -> list[dict[str, Any]]:
    """The titles borrowed, newest first."""
    held = await export_patron(request, _known(request, reader))
    title_ids = dict.fromkeys(loan.title_id for loan in reversed(held.loans))
    return [await read_title(request, title_id) for title_id in title_ids]


@router.put("/demo/readers/{reader:id}/loans/{title_id:id}", status_code=204)
async def borrow(request: Request, reader: str, title_id: str) -> None:
    loan = PostedLoan(_known(request, reader), title_id, at=None)
    await services(request).runtime.write(post_loans, [loan])


@router.get("/demo/titles/{title_id:id}")
async def read_title(request: Request, title_id: str) -> dict[str, Any]:
    title = title_number(caller(request).snapshot.catalog, title_id)
    cards = caller(request).snapshot.usual.cards([Pick(title, "collection")])
    card: dict[str, Any] = orjson.loads(orjson.dumps(cards))[0]
    return card | {"available": None}


def _known(request: Request, reader: str) -> str:
    if reader not in request.app.state.readers:
        raise NotFoundError("No sample reader has this id. See /demo/readers.")
    return reader
