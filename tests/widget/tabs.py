"""Browser tabs that tests take turns with, since opening one costs more than most tests do."""

from datetime import UTC, datetime, timedelta

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

expect.set_options(timeout=20_000)


class Tabs:
    """Each lists its requests in `sent`."""

    def __init__(self, browser):
        self._browser, self._idle, self._lent, self._faults = browser, {}, {}, []

    def lend(self, width=900, height=600, color_scheme="light", timed=False, **options):
        """In a `timed` tab, timers run only when the test lets time pass."""
        kind = (timed, *options.items())
        page = self._lent[kind] = self._idle.pop(kind, None) or self._open(options)
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=color_scheme)
        if timed:
            page.clock.install(time=datetime.now(UTC) - timedelta(minutes=1))
            page.clock.pause_at(datetime.now(UTC))
        page.sent = []
        return page

    def take_back(self):
        """Fails if a script threw or a policy was breached."""
        for page in self._lent.values():
            page.goto("about:blank")
            page.unroute_all()
        self._idle |= self._lent
        faults, self._lent, self._faults = self._faults, {}, []
        assert not faults

    def _open(self, options):
        options = {"reduced_motion": "reduce", "locale": "en-GB"} | options
        page = self._browser.new_context(**options).new_page()
        page.on("request", lambda request: page.sent.append(request))
        page.on("pageerror", lambda error: self._faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and self._faults.append(line))
        return page


def violations(page):
    options = {"runOnly": WCAG_22_AA, "resultTypes": ["violations"], "preload": 0}
    found = Axe().run(page, options=options).response["violations"]
    return [(rule["id"], [node["html"] for node in rule["nodes"][:3]]) for rule in found]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
