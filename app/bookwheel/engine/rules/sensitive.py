"""What a personal page may name, since someone may be looking over the patron's shoulder."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum, auto
from functools import lru_cache, partial
from itertools import chain, islice
from statistics import fmean

from bookwheel.engine.arrays import Array
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.classes import HARMLESS_CLASSES, class_of
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.index.text import words
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.topics import hints_at_circumstance, is_harmless_topic, is_literature

_SAMPLE = 20
_NEARLY_ALL = 0.9


class Sensitivity(IntEnum):
    """How much naming something could give away."""

    HARMLESS = auto()
    """May be named."""
    UNKNOWN = auto()
    """Its row gets a neutral heading, since no list of sensitive words is complete."""
    SENSITIVE = auto()
    """Gives rise to no row."""


class SensitiveTopics:
    """Judges titles, genres, subjects and authors, by the shipped lists and by staff's."""

    def __init__(self, catalog: Catalog, curation: Curation) -> None:
        self.catalog, self._lists = catalog, _Lists(curation.sensitive, curation.allowed)
        self.shown_as = curation.shown_as
        # No cache may refer back to us: a cycle would keep a replaced catalog's files open.
        self.of_text = lru_cache(50_000)(self._lists.judge)
        self.of_title = lru_cache(200_000)(
            partial(_judge_title, catalog, self._lists, self.of_text)
        )
        self._is_literature = lru_cache(50_000)(lambda title: is_literature(catalog.record(title)))

    def of_topic(self, kind: Kind, text: str, theirs: Sequence[int]) -> Sensitivity:
        """A genre's or subject's, given the reader's works on it. In fiction, only lists count."""
        if (listed := self.of_text(text)) is not Sensitivity.UNKNOWN:
            return listed
        sample = self._newest_with(kind, text)
        literary = sample and fmean(map(self._is_literature, sample)) >= _NEARLY_ALL
        harmless = literary and all(map(self._is_literature, theirs))
        return Sensitivity.HARMLESS if harmless else Sensitivity.UNKNOWN

    def of_author(self, name: str, theirs: Sequence[int]) -> Sensitivity | None:
        """An author's, if listed or read: that of the most harmless book that was."""
        return self._lists.stated(name) or min(map(self.of_title, theirs), default=None)

    def of_unread_author(self, name: str) -> Sensitivity:
        """That of most of their books."""
        sample = self._newest_with(Kind.AUTHOR, name)
        harmless = sum(self.of_title(work) is Sensitivity.HARMLESS for work in sample)
        return Sensitivity.HARMLESS if harmless > len(sample) / 2 else Sensitivity.UNKNOWN

    def _newest_with(self, kind: Kind, text: str) -> list[int]:
        term = self.catalog.term(kind, text)
        return [] if term is None else self.catalog.newest_with[term][:_SAMPLE].tolist()


class Discretion:
    """The rules on naming, for a reader of some works. With none, there is nothing to give away."""

    def __init__(self, topics: SensitiveTopics, read: Array) -> None:
        self._topics, self._read = topics, read
        self._owners, self._terms = topics.catalog.terms.gather(read)

    def usable(self, titles: Array, count: int | None = None) -> list[int]:
        """The first titles that a row may rest on."""
        usable = (each for each in titles.tolist() if self.of_title(each) < Sensitivity.SENSITIVE)
        return list(islice(usable, count))

    def of_title(self, title: int) -> Sensitivity:
        """The sensitivity of naming a title."""
        return self._topics.of_title(title) if len(self._read) else Sensitivity.HARMLESS

    def of_term(self, kind: Kind, text: str) -> Sensitivity:
        """The sensitivity of naming a genre, subject or author."""
        if not len(self._read):
            return Sensitivity.HARMLESS
        theirs = self._read_with(kind, text)
        if kind == Kind.AUTHOR:
            return self._topics.of_author(text, theirs) or self._topics.of_unread_author(text)
        return self._topics.of_topic(kind, text, theirs)

    def forbids(self, kind: Kind, texts: Sequence[str]) -> bool:
        """Whether no row may rest on these, by the catalog's name for them or by staff's."""
        if not len(self._read):
            return False
        if kind == Kind.AUTHOR:
            judged = (self._topics.of_author(text, self._read_with(kind, text)) for text in texts)
            return Sensitivity.SENSITIVE in judged
        names = (*texts, *map(self._topics.shown_as, texts))
        return Sensitivity.SENSITIVE in map(self._topics.of_text, names)

    def _read_with(self, kind: Kind, text: str) -> list[int]:
        has_it = self._terms == self._topics.catalog.term(kind, text)
        return list(self._read[self._owners[has_it]].tolist())


class _Lists:
    def __init__(self, sensitive: Iterable[str], allowed: Iterable[str]) -> None:
        self._stated = dict.fromkeys(map(_in_any_order, allowed), Sensitivity.HARMLESS)
        # Spaces mark the edges of words, so that "sex" is not found in "Essex".
        self._by_start: dict[str, list[str]] = {}
        self._anywhere: list[str] = []
        for term in sensitive:
            if found := words(term):
                self._stated.setdefault(_in_any_order(term), Sensitivity.SENSITIVE)
                pattern = " ".join(found) + ("" if term.endswith("*") else " ")
                if term.startswith("*"):
                    self._anywhere.append(pattern)
                else:
                    self._by_start.setdefault(found[0][:3], []).append(f" {pattern}")

    def stated(self, text: str) -> Sensitivity | None:
        """If a list has this very text. Only that counts for a name, such as Christian Jacq."""
        return self._stated.get(_in_any_order(text))

    def judge(self, text: str) -> Sensitivity:
        if stated := self.stated(text):
            return stated
        found = words(text)
        spaced = f" {' '.join(found)} "
        starts = {word[:length] for word in found for length in (1, 2, 3)} & self._by_start.keys()
        patterns = chain(self._anywhere, *map(self._by_start.__getitem__, starts))
        if any(map(spaced.__contains__, patterns)):
            return Sensitivity.SENSITIVE
        return Sensitivity.HARMLESS if is_harmless_topic(found) else Sensitivity.UNKNOWN


def _judge_title(
    catalog: Catalog, lists: _Lists, of_text: Callable[[str], Sensitivity], title: int
) -> Sensitivity:
    """Harmless if it is literature with no sensitive word, or on harmless topics or shelves."""
    record = catalog.record(title)
    if stated := lists.stated(record["title"]):
        return stated
    topics = {*map(of_text, (*record["genres"], *record["subjects"]))}
    shelf = class_of(record["call_number"], record["medium"]).topic
    named = map(of_text, (record["series"] or "", "" if record["fiction"] else shelf))
    if Sensitivity.SENSITIVE in {*topics, *named, lists.judge(record["title"])}:
        return Sensitivity.SENSITIVE
    # A genre alone does not tell: a memoir or a cookbook may be about an illness.
    plain = record["subjects"] and topics == {Sensitivity.HARMLESS}
    plain = plain or shelf in HARMLESS_CLASSES
    plain = plain and not hints_at_circumstance(record["title"])
    return Sensitivity.HARMLESS if plain or is_literature(record) else Sensitivity.UNKNOWN


def _in_any_order(text: str) -> str:
    """The same for "Christie, Agatha" and "Agatha Christie"."""
    return " ".join(sorted(words(text)))
