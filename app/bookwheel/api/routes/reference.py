"""The API's reference. People paste keys into it, so no script on it may come from elsewhere."""

from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse

router, home = APIRouter(include_in_schema=False), APIRouter(include_in_schema=False)

_SIGNPOST = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width"><title>Bookwheel</title>
<main><h1>Bookwheel is running</h1>
<p><a href="staff">The staff console</a><p><a href="docs">The API's reference</a></main></html>"""


@home.get("/")
async def signpost() -> Response:
    """Where to go from the bare address."""
    return HTMLResponse(_SIGNPOST)


@router.get("/docs")
async def reference() -> Response:
    """The API's interactive reference."""
    return get_swagger_ui_html(
        title="Bookwheel's API",
        openapi_url="openapi.json",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="data:,",
    )


@router.get("/docs/{name}")
async def reference_file(name: Literal["swagger-ui-bundle.js", "swagger-ui.css"]) -> Response:
    """A script or style of the reference, served from here so that it needs no other host."""
    return FileResponse(str(files("fastapi_offline") / "static" / name))
