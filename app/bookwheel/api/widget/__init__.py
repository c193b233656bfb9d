"""`GET /widget.js` and its panels, as `make widget` has bundled them from this folder."""

import gzip
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

_MEDIA_TYPE = "text/javascript"
_SCRIPT: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {_MEDIA_TYPE: {}}}},
}

router = APIRouter(tags=["Widget"])


@router.head("/widget.js", include_in_schema=False)
@router.get("/widget.js", **_SCRIPT)
async def widget_script(request: Request) -> Response:
    """The `<bookwheel-carousels>` web component. Load it with `<script type="module">`."""
    return _script(request, "widget")


@router.get("/widget/{panel}.js", include_in_schema=False)
async def panel_script(
    request: Request, panel: Literal["details", "picker", "account"]
) -> Response:
    """A part of the widget, which it loads when that is opened."""
    return _script(request, panel)


def _script(request: Request, name: str) -> Response:
    plain, compressed, etag = _module(name)
    headers = {
        "access-control-allow-origin": "*",
        "cache-control": "public, max-age=600, stale-while-revalidate=86400",
        "etag": f"W/{etag}",
        "vary": "Accept-Encoding",
    }
    if etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(plain, headers=headers, media_type=_MEDIA_TYPE)
    headers["content-encoding"] = "gzip"
    return Response(compressed, headers=headers, media_type=_MEDIA_TYPE)


@cache
def _module(name: str) -> tuple[bytes, bytes, str]:
    """Plain, compressed, and its ETag."""
    plain = (files(__name__) / "built" / f"{name}.js").read_bytes()
    return (plain, gzip.compress(plain), f'"{blake2b(plain, digest_size=8).hexdigest()}"')
