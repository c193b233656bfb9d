"""The whole catalog as arrays, indexed by title number. Numbers are never reused; 0 is no title."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import orjson

from bookwheel.engine.arrays import (
    NOTHING,
    Array,
    Ragged,
    Texts,
    distinct,
    evenly,
    known,
    stable_order,
)
from bookwheel.engine.arrays.inverting import invert
from bookwheel.engine.index.bylines import byline
from bookwheel.engine.index.columns import (
    ADULT,
    AUDIENCES,
    UNKNOWN,
    Columns,
    Kind,
    hashes,
    term_key,
)
from bookwheel.engine.index.terms import TermSummary
from bookwheel.engine.index.text import fold
from bookwheel.engine.index.tokens import weigh_tokens
from bookwheel.engine.index.works import READING_MEDIUMS, commonest_language
from bookwheel.records import Holding, KeyedTitle, Title

_NO_TITLE = Title(id="", title="", hidden=True)


@dataclass(frozen=True, kw_only=True)
class Catalog(Columns):
    """The columns of all titles, and what follows from them as a whole."""

    FORMAT: ClassVar[int] = 4

    by_id: Array
    """The titles in the order of `id_hash`."""
    editions: Ragged
    newest: Array
    """All works that can be shown, the last added first."""
    newest_with: Ragged
    """The same for each term."""
    term_kind: Array
    first_with: Array
    """For each term its first title, whose spelling of it holds for all; 0 if it is out of use."""
    respelled: Array
    """Whether a title spells one of its terms otherwise."""
    rarity: Array
    """The inverse document frequency of each term."""
    rarity_by_kind: Array
    """For each title and `Kind`, 1 + the rarity of all its terms of that kind."""
    token_rarity: Array
    token_length: Array
    """Of each work's vector of `token_rarity`."""
    genres: Ragged
    subjects: Ragged
    author: Array
    """One more than the author's term."""
    series: Array
    """A code for each `series_hash` in each language; 0 but for numbered volumes."""
    volumes: Ragged
    """For each series its works, by volume, without side stories such as 2.5."""
    held: Ragged
    """For each branch its lendable titles, sorted."""
    main_language: int
    labels_adults: bool
    """Whether adult books are marked as such, rather than left without an audience."""
    added_titles: Array = field(default_factory=lambda: NOTHING)
    added_records: Texts = field(default_factory=lambda: Texts.of(()))
    """Those of an addition, which spare it a copy of all the `records`."""

    @classmethod
    def index(cls, keyed: Iterable[KeyedTitle], holdings: Iterable[Holding] = ()) -> Self:
        """Index all of a library's titles."""
        found = {each.number: each for each in keyed}
        numbers = range(max(found, default=0) + 1)
        every = [found.get(number) or KeyedTitle(number, "", _NO_TITLE) for number in numbers]
        language = commonest_language(Counter(each.title.language for each in every))
        return cls.completing(Columns.of(every, holdings, language))

    @classmethod
    def completing(cls, columns: Columns) -> Self:
        """Work out the rest from the columns, in a few passes over whole arrays."""
        terms, work, keys = columns.terms, columns.work, columns.term_keys
        everyone = np.arange(len(work), dtype=np.int32)
        offered = distinct(work[columns.showable])
        newest = offered[stable_order((columns.shuffle[offered] - 2**31).view(np.int32))]
        newest = newest[stable_order(-columns.added[newest])]
        newest_with = invert(terms, newest, len(keys))
        rarity = np.log((len(offered) + 2) / (np.diff(newest_with.offsets) + 1), dtype=np.float32)

        term_kind = (keys.buffer[keys.offsets[:-1]] - ord("0")).astype(np.int8)

        main_language = int(
            np.bincount(columns.language[columns.language > 0], minlength=1).argmax()
        )
        language = np.where(columns.language, columns.language, main_language).astype(np.uint64)
        is_volume = (columns.series_hash > 0) & (columns.volume >= 1)
        in_language = (columns.series_hash + language) * is_volume
        orders = distinct(in_language)
        series = orders.searchsorted(in_language).astype(np.int32)
        in_series = offered[(series[offered] > 0) & (columns.volume[offered] % 1 == 0)]
        in_series = in_series[columns.volume[in_series].argsort(kind="stable")]
        token_rarity, token_length = weigh_tokens(columns.tokens)
        audiences = np.bincount(columns.audience[work > 0], minlength=len(AUDIENCES))
        return cls(
            **{each.name: getattr(columns, each.name) for each in fields(Columns)},
            by_id=columns.id_hash.argsort(),
            editions=Ragged.group(work, everyone, len(work)),
            newest=newest,
            newest_with=newest_with,
            term_kind=term_kind,
            rarity=rarity,
            **TermSummary.of(columns, term_kind, rarity)._asdict(),
            token_rarity=token_rarity,
            token_length=token_length,
            series=series,
            volumes=Ragged.group(series[in_series], in_series, len(orders)),
            held=invert(columns.held_at, everyone, len(columns.branches)),
            main_language=main_language,
            labels_adults=bool(audiences[ADULT] > audiences[UNKNOWN]),
        )

    def __len__(self) -> int:
        return len(self.work)

    def works_of(self, titles: Array) -> Array:
        """The work of each title, or 0 for one that is newer than this catalog."""
        works: Array = self.work.take(known(titles, len(self)))
        return works

    def numbers(self, title_ids: Iterable[str]) -> Array:
        """The numbers of the titles with these ids. Unknown ids are left out."""
        wanted = hashes(title_ids)
        found = self.by_id.take(self.id_hash.searchsorted(wanted, sorter=self.by_id), mode="clip")
        numbers: Array = found[(self.id_hash[found] == wanted) & (wanted > 0)].astype(np.int32)
        return numbers

    def number(self, title_id: str) -> int | None:
        """The number of the title with this id, if there is one."""
        return next(iter(self.numbers([title_id]).tolist()), None)

    def held_by(self, branch: str) -> Array:
        """The lendable titles of a branch, sorted."""
        return self.held[self.branches.find(fold(branch).encode()) or 0]

    def record(self, title: int) -> dict[str, Any]:
        """The fields that a card shows, with one spelling throughout for each heading."""
        record = self._as_stored(title)
        if self.respelled[title]:
            for kind, name in ((Kind.GENRE, "genres"), (Kind.SUBJECT, "subjects")):
                record[name] = [self._usual(kind, text) for text in record[name]]
            if record["author"]:
                record["author"] = self._usual(Kind.AUTHOR, record["author"])
                record["byline"] = byline(record["author"])
        return record

    def label(self, term: int) -> str:
        """A genre, subject or author, as its first title spells it."""
        if term not in self._labels:
            kind, record = Kind(self.term_kind[term]), self._as_stored(int(self.first_with[term]))
            texts: list[str] = (record["genres"], record["subjects"], [record["author"]])[kind]
            key = self.term_keys[term]
            self._labels[term] = next(text for text in texts if term_key(kind, text) == key)
        return self._labels[term]

    @cached_property
    def term(self) -> Callable[[Kind, str], int | None]:
        """Looks up a genre, subject or author, however it is spelled."""
        # A cycle through `self` would keep a replaced catalog's files open.
        keys, first_with = self.term_keys, self.first_with

        def find(kind: Kind, text: str) -> int | None:
            term = keys.find(term_key(kind, text))
            return term if term is not None and first_with[term] else None

        return lru_cache(20_000)(find)

    @cached_property
    def latest_year(self) -> int:
        """That of the newest books, whatever a few wrong records say."""
        return int(np.quantile(evenly(self.first_published, 10_000), 0.99))

    @cached_property
    def broad_medium(self) -> Array:
        """For each medium's code itself, or 0 if it is one of books."""
        are_other = [(name.decode() or None) not in READING_MEDIUMS for name in self.mediums]
        broad: Array = np.arange(len(are_other)) * are_other
        return broad

    @cached_property
    def newer_records(self) -> dict[int, bytes]:
        """The `added_records`, by title."""
        return dict(zip(self.added_titles.tolist(), self.added_records, strict=True))

    @cached_property
    def _labels(self) -> dict[int, str]:
        return {}

    def _as_stored(self, title: int) -> dict[str, Any]:
        record: dict[str, Any] = orjson.loads(self.newer_records.get(title) or self.records[title])
        return record

    def _usual(self, kind: Kind, text: str) -> str:
        return self.label(self.term(kind, text) or 0)
