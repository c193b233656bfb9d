"""`GET /widget.js`: the files of this folder, served as one ES module."""

import gzip
import json
import re
from functools import cache
from hashlib import blake2b
from importlib.resources import files

from fastapi import APIRouter, Request, Response

_MEDIA_TYPE = "text/javascript"
_STYLES = ("rows.css", "covers.css")
_SCRIPTS = (
    "words.js",
    "reader.js",
    "service.js",
    "reporter.js",
    "cards.js",
    "row.js",
    "element.js",
)
"""Each comes after those that it imports."""
_IMPORT = re.compile(r"^import .*\n", re.MULTILINE)

router = APIRouter(tags=["Widget"])


@router.head("/widget.js", include_in_schema=False)
@router.get("/widget.js", response_class=Response, responses={200: {"content": {_MEDIA_TYPE: {}}}})
async def widget_script(request: Request) -> Response:
    """The `<bookwheel-carousels>` web component. Load it with `<script type="module">`."""
    plain, compressed, etag = _module()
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
def _module() -> tuple[bytes, bytes, str]:
    """Plain, compressed, and its ETag."""

    def joined(names: tuple[str, ...]) -> str:
        return "\n".join(files(__name__).joinpath(name).read_text("utf-8") for name in names)

    styles = " ".join(joined(_STYLES).split())
    plain = f"const STYLES = {json.dumps(styles)};\n{_IMPORT.sub('', joined(_SCRIPTS))}".encode()
    return (plain, gzip.compress(plain), f'"{blake2b(plain, digest_size=8).hexdigest()}"')
