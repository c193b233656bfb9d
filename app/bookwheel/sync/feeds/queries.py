"""A system that answers a fixed set of queries, and so tells of copies and patrons too.

Each system writes them in its own SQL, under these names and with at least these columns.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from bookwheel.errors import SourceError
from bookwheel.records import Borrowing, History
from bookwheel.sync.feeds.base import About, Document, Feed, Page, Row
from bookwheel.times import SECOND, UNDATED

_COPY = ("copy_id", "title_id")
_BORROWING = ("user_id", "id", "title_id", "at")
_COLUMNS = {
    "about": ("now", "record_rules", "copy_rules", "suppression"),
    "records": ("title_id", "xml", "hidden"),
    "record_ids": ("id",),
    "copies": _COPY,
    "copies_of": _COPY,
    "copies_named": _COPY,
    "copy_ids": ("id",),
    "away": ("id",),
    "patrons": ("user_id", "branch", "loans", "digest"),
    "withheld": ("reason", "patrons"),
    "loans": _BORROWING,
    "holds": _BORROWING,
}
RECORDS_AT_ONCE, COPIES_AT_ONCE = 1_000, 5_000


class Answer(NamedTuple):
    """The whole result of one query."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]] | None
    """None if its digest is the one given as `unless`."""
    digest: str


class Listing[T](NamedTuple):
    """A whole list, and a digest by which to ask whether it has changed."""

    rows: list[T]
    digest: str


class Reader(NamedTuple):
    """A patron whose history may be used."""

    user_id: str
    branch: str
    loans: int | None
    """None for one who keeps no history, and is listed only as still being a patron."""
    digest: str
    """Of their loans, holds and branch. Empty if they have neither loans nor holds."""


class QueryFeed(Feed):
    """A subclass only runs the queries."""

    system: ClassVar[str]
    """Its name in `SYSTEMS`."""

    @abstractmethod
    def run(self, query: str, **values: Any) -> Answer:
        """The values are `since`, `after` and `limit` for a page; or `ids`; or `unless`."""

    def about(self) -> About:
        """The first call of a run."""
        [row] = self._rows("about")
        return About(
            int(row["now"]), row["record_rules"], row["copy_rules"], row["suppression"] == "1"
        )

    def records(self, since: int, cursor: str) -> Page[Document]:
        """Each with its copies, so that a title whose copies are hidden never shows meanwhile."""
        rows, held = self._page("records", since, cursor, RECORDS_AT_ONCE), defaultdict(list)
        for copy in self._rows("copies_of", ids=[row["title_id"] for row in rows]) if rows else ():
            held[copy["title_id"]].append(copy)
        documents = [
            Document(
                row["title_id"], row["xml"] or None, held[row["title_id"]], row["hidden"] == "1"
            )
            for row in rows
        ]
        return Page(documents, rows[-1]["title_id"] if rows else "")

    def copies(self, since: int, cursor: str) -> Page[Row]:
        """Those that have changed. A deleted one has no title."""
        rows = self._page("copies", since, cursor, COPIES_AT_ONCE)
        return Page(rows, rows[-1]["copy_id"] if rows else "")

    def copies_named(self, ids: Sequence[str]) -> list[Row]:
        """Those with these ids."""
        return self._rows("copies_named", ids=[each for each in ids if each.isdecimal()])

    def ids(self, query: str) -> set[str]:
        """All `record_ids` or `copy_ids`."""
        return {str(row[0]) for row in self._checked(query).rows or ()}

    def away(self, unless: str) -> Listing[str] | None:
        """The ids of all copies that are off the shelf, or None if nothing has changed."""
        _, rows, digest = self._checked("away", unless=unless)
        return None if rows is None else Listing([str(row[0]) for row in rows], digest)

    def patrons(self, unless: str) -> Listing[Reader] | None:
        """All whose history may be used, or None if nothing has changed."""
        _, rows, digest = self._checked("patrons", unless=unless)
        if rows is None:
            return None
        readers = [
            Reader(str(user_id), branch or "", None if loans is None else int(loans), own or "")
            for user_id, branch, loans, own in rows
        ]
        return Listing(readers, digest)

    def withheld(self) -> dict[str, int]:
        """How many other patrons there are, by a reason that follows the word "patrons"."""
        return {row["reason"]: int(row["patrons"]) for row in self._rows("withheld")}

    def histories(self, readers: Sequence[Reader]) -> list[History]:
        """All loans and holds of these patrons, but for those who have changed since the list.

        One may have been merged into, which only a list that lacks the other patron can show.
        """
        found = {r.user_id: History(r.user_id, r.branch or None, r.digest, [], []) for r in readers}
        for query in ("loans", "holds"):
            for user_id, its_id, title_id, at in self._checked(query, ids=[*found]).rows or ():
                time = int(at) * SECOND if at else UNDATED
                borrowing = Borrowing(int(its_id), str(title_id or ""), time)
                getattr(found[str(user_id)], query).append(borrowing)
        return [found[r.user_id] for r in readers if len(found[r.user_id].loans) == (r.loans or 0)]

    def _page(self, query: str, since: int, cursor: str, limit: int) -> list[Row]:
        return self._rows(query, since=since, after=int(cursor or 0), limit=limit)

    def _rows(self, query: str, **values: Any) -> list[Row]:
        columns, rows, _ = self._checked(query, **values)
        texts = (("" if value is None else str(value) for value in row) for row in rows or ())
        return [dict(zip(columns, row, strict=True)) for row in texts]

    def _checked(self, query: str, **values: Any) -> Answer:
        if "ids" in values:
            values["ids"] = [*map(int, values["ids"])]
        answer, expected = self.run(query, **values), _COLUMNS[query]
        if tuple(answer.columns[: len(expected)]) != expected:
            raise SourceError(f"The answer to {query} has other columns than Bookwheel knows.")
        return answer
