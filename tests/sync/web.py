"""A web server that stands in for a library system, and fails as those do."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = ("error", "error page", "hang", "trickle", "cut", "redirect")


class Site:
    """`answer(path, headers, body)` gives a status and a body."""

    def __init__(self, answer):
        self.answer, self.requests, self.sent = answer, [], []
        self.fault = lambda request: None
        """Gives one of `FAULTS` for a path followed by the body."""


@contextmanager
def serving_site(answer):
    site, over = Site(answer), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            asked = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            site.requests.append(self.path + asked)
            fault = site.fault(self.path + asked)
            status, body = site.answer(self.path, self.headers, asked)
            site.sent.append(body)
            if fault == "hang":
                over.wait(30)
            elif fault == "error page":
                body = b"<html><body>Down for maintenance</body></html>"
            elif fault == "cut":
                body = body[: len(body) // 2]
            elif fault == "error":
                status, body = 500, b"Internal Server Error"
            with suppress(OSError):
                self.send_response(302 if fault == "redirect" else status)
                self.send_header("Location", "/sign-in")
                self.send_header("Retry-After", "0")
                self.end_headers()
                while fault == "trickle" and not over.is_set():
                    self.wfile.write(b" ")
                    time.sleep(0.05)
                self.wfile.write(body)

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            over.set()
            server.shutdown()
