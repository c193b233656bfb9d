"""Koha, through the feed of our plugin. The queries are in integrations/koha."""

from contextlib import suppress
from typing import Any

import orjson

from bookwheel.errors import SourceError
from bookwheel.sync.feeds.queries import Answer, QueryFeed
from bookwheel.sync.feeds.web import Web

_CAUSES = {
    403: "Koha refuses the request. Check that the plugin is enabled and that no firewall is in "
    "the way, or enter a key in its settings again.",
    404: "Koha has no feed. Check that the plugin is enabled, that Plack has been restarted since, "
    "and that BOOKWHEEL_SOURCE_URL is the OPAC's address.",
}


class KohaFeed(QueryFeed):
    """One request for each query."""

    system = "koha"

    def __init__(self, address: str, seconds: float, secret: str) -> None:
        self._url = f"{address}/api/v1/contrib/bookwheel/feed"
        self._web = Web("Koha", seconds, {"X-Bookwheel-Secret": secret})

    def run(self, query: str, **values: Any) -> Answer:
        """A reply counts only if it has as many rows as it says."""
        reply, body = self._web.ask("POST", f"{self._url}/{query}", json=values)
        if reply.status_code != 200:
            other = f"Koha answered {query} with error {reply.status_code}. See Koha's logs."
            raise SourceError(_CAUSES.get(reply.status_code, other))
        with suppress(ValueError, LookupError, TypeError):
            found = orjson.loads(body)
            columns, rows, digest = answer = Answer(*map(found.__getitem__, Answer._fields))
            if rows is None and digest == values.get("unless"):
                return answer
            if (
                rows is not None
                and len(rows) == found["count"]
                and {*map(len, rows)} <= {len(columns)}
            ):
                return answer
        raise SourceError(
            f"Koha's answer to {query} is not the plugin's, or not whole. A proxy or a maintenance "
            "page may be in the way."
        )

    def close(self) -> None:
        """Hang up."""
        self._web.close()
