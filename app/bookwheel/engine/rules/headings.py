"""Which genres and subjects are fit to head a row, and which of them count as one."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import Array, evenly
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind, term_key
from bookwheel.engine.index.text import fold, words
from bookwheel.engine.rules.curation import Curation

SUBDIVIDER = " – "
"""Between a subject and its subdivision."""

FORM_TERMS = re.compile(
    r"(hand|text|work|year)books?( manuals etc)?|manuals?|dictionar(y|ies)|encyclopedias?|sources"
    r"|congresses|conference (papers and )?proceedings|bibliograph(y|ies?)|catalogs|indexes|theses"
    r"|periodicals|case studies|miscellanea|specimens|popular works|pictorial works|early works.*"
    r"|problems exercises etc|outlines syllabi etc|readers( \w+)?|translations?( into \w+)?|texts?"
    r"|reference (works|books)|academic theses|nonfiction films|government publications"
    r"|manuels?( d enseignement.*| scolaires)?|guides?( pratiques| manuels etc)?|dictionnaires?"
    r"|(actes de )?congres|theses et ecrits academiques|ouvrages? .*|periodiques|etudes? de cas"
    r"|problemes et exercices|catalogues?( d exposition)?|encyclopedies?|etudes diverses|melanges"
    r"|traductions?( \w+)?|documents? .*|recueils? .*|textes?|introductions?|miscellanees"
    r"|grundlagenwerk|lehrbuch|lehrmittel|handbuch|einfuhrung|aufsatzsammlung|kongress|quelle"
    r"|konferenzschrift|hochschulschrift|worterbuch|bildband|ratgeber|festschrift|anthologie"
    r"|fallstudiensammlung|fiktionale darstellung|belletristische darstellung|online publikation"
    r"|leermiddelen|congressen|obras? .*|manuales|diccionarios|congresos"
    # Housekeeping.
    r"|(large (type|print)|electronic|talking|audio|accessible) ?books?|e ?books?|protected daisy"
    r"|in library|lending library|overdrive.*|hoopla.*|open library.*|reading level.*|nyt .*"
    r"|accelerated reader.*|lexile.*|new york times.*|\w+ language materials|internet resources?"
    r"|livres? (numeriques?|electroniques?|en gros caracteres|audio|lus?)|to read|favorites"
    r"|general(ites)?|miscellaneous|other|divers|unclassified|uncategorized|[\d ]+"
)
"""Headings that say what form a book has, or how the library files it. Model-written."""
_TOO_BROAD = re.compile(r"(juvenile |general )?((non ?)?fiction|literature)( general)?|romans?")

_FILLERS = frozenset(("fictio", "storie", "novels", "and"))
_KINDRED = frozenset(("myster", "thrill", "suspen", "crime", "detect"))
"""The stems of genres that few readers tell apart."""

_SAMPLE = 200
_FEWEST = 3
_MOSTLY, _NEARLY_ALL = 0.6, 0.8
_FOREIGN, _MORE_NATIVE = 0.15, 0.2


class _Usage(NamedTuple):
    """How a catalog uses one genre or subject."""

    companions: dict[int, float]
    """The others of its kind that most of its works have, each with the share that does."""
    in_subjects: float
    """The share of its works that is in the library's main language."""
    in_titles: float | None
    """The same for works with its words in their titles, which tells its own language."""
    merit: tuple[bool, int, int]
    """Of two that mean the same, the higher heads the row."""

    @property
    def nativeness(self) -> float:
        return fmean((self.in_subjects, self.in_titles or self.in_subjects))


class Headings:
    """The headings of one catalog. Only those that a page considers are ever looked into."""

    def __init__(self, catalog: Catalog, curation: Curation) -> None:
        self._catalog, self._shown_as = catalog, curation.shown_as
        self._usage = lru_cache(20_000)(partial(_usage, catalog))
        self._says_same = lru_cache(50_000)(partial(_says_same, catalog, self._usage))
        self._preferred: dict[int, int | None] = {}
        self._renamed_to = defaultdict(list)
        for old, new in curation.renamed.items():
            self._renamed_to[fold(new)].append(old)

    def alike(self, kind: Kind, text: str) -> tuple[int, ...]:
        """The terms that patrons see under the same name as this one, itself among them."""
        shown = self._shown_as(text)
        names = (text, shown, *self._renamed_to.get(fold(shown), ()))
        same = (name for name in names if fold(self._shown_as(name)) == fold(shown))
        terms = {self._catalog.term(kind, name) for name in same}
        return tuple(sorted(term for term in terms if term is not None))

    def printable(self, terms: tuple[int, ...]) -> tuple[int, ...]:
        """The terms that head a row in place of these. There may be none."""
        for term in terms:
            if term not in self._preferred:
                self._preferred[term] = self._prefer(term)
        preferred = map(self._preferred.__getitem__, terms)
        return tuple(dict.fromkeys(term for term in preferred if term is not None))

    def repeats(self, terms: tuple[int, ...], others: list[tuple[int, ...]]) -> bool:
        """Whether a row would say nearly what one of the others does."""
        return any(
            self._says_same(ours, theirs) for ours in terms for each in others for theirs in each
        )

    def _prefer(self, term: int) -> int | None:
        """The term that heads a row in this one's place: most often itself, and perhaps none."""
        kind, label = Kind(self._catalog.term_kind[term]), self._catalog.label(term)
        if fold(self._shown_as(label)) in self._renamed_to:  # staff have chosen the name
            return self.alike(kind, label)[0]
        if kind == Kind.AUTHOR:
            return term
        if is_form_term(label) or (kind == Kind.SUBJECT and _TOO_BROAD.fullmatch(fold(label))):
            return None
        if kind == Kind.GENRE:
            return term
        usage = self._usage(term)
        better = (each for each in usage.companions if self._replaces(each, term))
        if twin := max(better, key=lambda each: self._rank(each, term), default=None):
            return twin
        is_foreign = usage.in_titles is not None and usage.in_titles < _FOREIGN
        return None if is_foreign and usage.in_subjects < _MOSTLY else term

    def _replaces(self, other: int, term: int) -> bool:
        ours, theirs = self._usage(term), self._usage(other)
        if is_form_term(self._catalog.label(other)):
            return False
        if abs(lead := theirs.nativeness - ours.nativeness) > _MORE_NATIVE:
            return lead > 0 and (ours.in_titles or 0) < 0.5
        shared = min(ours.companions[other], theirs.companions.get(term, 0))
        return shared >= _NEARLY_ALL and theirs.merit > ours.merit

    def _rank(self, other: int, term: int) -> tuple[float, tuple[bool, int, int]]:
        """The same subject in another language is the one that is least often without it."""
        return self._usage(other).companions.get(term, 0), self._usage(other).merit


@lru_cache(20_000)
def is_form_term(heading: str) -> bool:
    """Whether a heading names a form or is housekeeping, as those in square brackets are."""
    return heading.startswith("[") or bool(FORM_TERMS.fullmatch(" ".join(words(heading))))


def _says_same(catalog: Catalog, usage: Callable[[int], _Usage], one: int, other: int) -> bool:
    """By their words, or since most works of one have the other."""
    if catalog.term_kind.item(one) == Kind.AUTHOR:
        return False
    stems = _stems(catalog.label(one)), _stems(catalog.label(other))
    if stems[0] == stems[1] or all(each and each <= _KINDRED for each in stems):
        return True
    return one in usage(other).companions or other in usage(one).companions


@lru_cache(20_000)
def _stems(heading: str) -> set[str]:
    return {word[:6] for word in words(heading)} - _FILLERS


def _usage(catalog: Catalog, term: int) -> _Usage:
    def native(works: Array) -> float:
        spoken = catalog.language[works]
        return float(np.mean((spoken == 0) | (spoken == catalog.main_language)))

    label, works = catalog.label(term), evenly(catalog.newest_with[term], _SAMPLE)
    same_kind = catalog.genres if catalog.term_kind[term] == Kind.GENRE else catalog.subjects
    others, counts = np.unique(same_kind.gather(works)[1], return_counts=True)
    mostly = (others != term) & (counts >= max(_FEWEST, _MOSTLY * len(works)))
    in_words = (term_key(Kind.WORD, word) for word in words(label) if len(word) > 3)
    found = map(catalog.term_keys.find, in_words)
    titled = [catalog.newest_with[word] for word in found if word is not None]
    shares = [native(evenly(each, _SAMPLE)) for each in titled if len(each) > 1]
    return _Usage(
        dict(zip(others[mostly].tolist(), (counts[mostly] / len(works)).tolist(), strict=True)),
        native(works) if len(works) else 1,
        fmean(shares) + 1e-9 if shares else None,
        (SUBDIVIDER in label, min(map(len, titled), default=0), -term),
    )
