"""A library's own web site, on another origin than the service."""

from html import escape

import httpx
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from tests.support.library import TODAY

STYLES = """
:root { color-scheme: light dark; font-family: sans-serif }
body { margin: 16px; color: light-dark(#333, #ddd); background: light-dark(#fff, #181818) }
"""


class Site:
    """Tests say what its page holds and who is signed in."""

    def __init__(self):
        self.url = self.api = None
        self.app = FastAPI()
        self.app.get("/")(self.home)
        self.app.get("/token")(self.token)
        self.app.get("/site.css")(lambda: Response(STYLES, media_type="text/css"))
        self.app.get("/record/{title_id}")(lambda: HTMLResponse("<title>A record</title>"))
        self.app.api_route("/books/{path:path}", methods=["GET", "POST"])(self.proxy)
        self.reset()

    def reset(self):
        self.patron = self.token_status = self.upstream = None
        self.stale_tokens, self.grant = [], {}

    @property
    def service(self):
        return str(self.api.base_url).rstrip("/")

    def embed(self, service=None, direction="ltr", page_language="en", **attributes):
        written = " ".join(
            f'{name.replace("_", "-")}="{escape(str(value))}"'
            for name, value in ({"on": TODAY} | attributes).items()
        )
        self.html = f"""<!doctype html><html lang="{page_language}" dir="{direction}">
            <title>Catalog</title>
            <meta name="viewport" content="width=device-width">
            <link rel="stylesheet" href="/site.css">
            <script type="module" async src="{service or self.service}/widget.js"></script>
            <main><h1>Catalog</h1><bookwheel-carousels {written}></bookwheel-carousels></main>
            <footer><a href="/record/hours">Opening hours</a></footer>"""

    def home(self):
        """Every test runs under this policy."""
        policy = (
            f"default-src 'none'; script-src 'self' {self.service}; style-src 'self'; "
            f"connect-src 'self' {self.service}; img-src 'self'; require-trusted-types-for 'script'"
        )
        return HTMLResponse(self.html, headers={"content-security-policy": policy})

    def token(self, purpose: str = "rows"):
        if self.token_status or not self.patron:
            return Response(status_code=self.token_status or 204)
        if self.stale_tokens:
            return JSONResponse({"token": self.stale_tokens.pop()})
        asked = self.grant | {"purpose": purpose}
        return JSONResponse(self.api.post(f"/users/{self.patron}/tokens", json=asked).json())

    async def proxy(self, request: Request, path: str):
        async with httpx.AsyncClient(trust_env=False, verify=False) as http:
            reply = await http.request(
                request.method,
                f"{self.upstream}/{path}?{request.url.query}",
                headers=request.headers.raw,
                content=await request.body(),
            )
        kind = reply.headers.get("content-type")
        return Response(reply.content, reply.status_code, media_type=kind)


def headings(page):
    return page.locator("[part=heading]").all_inner_texts()


def row_titles(reply):
    return [carousel["title"] for carousel in reply["carousels"]]


def linked_ids(row):
    addresses = row.get_by_role("link").evaluate_all("links => links.map(link => link.pathname)")
    return [address.removeprefix("/record/") for address in addresses]


def requests_for(page, part):
    return [request for request in page.sent if part in request.url]
