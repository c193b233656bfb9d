"""Simulated patrons, and what they borrow.

A patron's taste is three favorite works. Borrowing comes in spells: a work that resembles a
favorite, then perhaps more of its series or by its author, a few weeks apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bookwheel.engine.arrays import Array
from bookwheel.progress import Progress, silent
from bookwheel.sample.stock import ADULT, CHILD, TEEN, Stock, places

DAYS = 3 * 365
_PARENTS = 0.15
_FAVORITE_SHARES = (0.5, 0.25, 0.25)
_LIKENESS_SHARES = (0.15, 0.35, 0.35, 0.15)
"""How often a spell starts with a favorite's author, its topic, its genre, or only its audience."""
_NEW_BOOK_DAYS = 300
"""Arriving brings a work as many loans as this many days on the shelf."""
_ROUNDS = 12
_BLOCK_LOANS = 200_000


class Borrowed(NamedTuple):
    patron: Array
    title: Array
    day: Array
    """Negative, with a fraction for the time of day."""

    @staticmethod
    def joined(parts: list[Borrowed]) -> Borrowed:
        return Borrowed(*map(np.concatenate, zip(*parts, strict=True)))


def borrow(
    stock: Stock, patrons: int, loans: int, rng: Generator, progress: Progress = silent
) -> Borrowed:
    """Exactly so many loans: one or more for each patron, and no title twice."""
    town = _Town(stock, rng)
    quotas = _quotas(patrons, loans, len(stock.added), rng)
    step = max(1, _BLOCK_LOANS * patrons // loans)
    blocks = []
    for first in range(0, patrons, step):
        progress("Simulating loans", first, patrons)
        patron, title, day = town.borrow(quotas[first : first + step])
        blocks.append(Borrowed((patron + first).astype(np.int32), title.astype(np.int32), day))
    return Borrowed.joined(blocks)


def _quotas(patrons: int, loans: int, titles: int, rng: Generator) -> Array:
    """Most patrons borrow little and a few a great deal, though never like a bulk account."""
    mean = -(-loans // patrons)
    most = min(titles, max(3 * mean, min(15 * mean, titles // 10)))
    appetite = rng.lognormal(0, 0.9, patrons)
    quotas = np.ones(patrons, np.int64)
    while left := loans - quotas.sum():
        share = appetite * (quotas < most)
        quotas = np.minimum(quotas + rng.multinomial(left, share / share.sum()), most)
    return quotas


class _Shelves:
    """Works grouped by what they have in common, to draw from by weight."""

    def __init__(self, weight: Array, *features: Array) -> None:
        key = np.ravel_multi_index(features, [feature.max() + 1 for feature in features])
        self._shelf = np.unique(key, return_inverse=True)[1]
        self._works = self._shelf.argsort(kind="stable")
        share = weight / np.bincount(self._shelf, weight)[self._shelf]
        self._edges = share[self._works].cumsum()  # shelf n spans n to n + 1

    def beside(self, works: Array, rng: Generator) -> Array:
        """For each work, one from its shelf."""
        spots = self._shelf[works] + rng.uniform(1e-6, 1 - 1e-6, len(works))
        return self._works[self._edges.searchsorted(spots)]


class _Town:
    def __init__(self, stock: Stock, rng: Generator) -> None:
        self._stock, self._rng = stock, rng
        self._first_title = stock.editions.cumsum() - stock.editions
        self._added = added = stock.added[self._first_title]
        self._opener = np.arange(len(added)) - np.maximum(stock.volume - 1, 0)
        self._volumes = np.bincount(self._opener)

        weight = stock.appeal * np.where(added > -DAYS, _NEW_BOOK_DAYS - added, DAYS)
        self._likenesses = [
            _Shelves(weight, stock.audience, stock.language, *feature)
            for feature in ([stock.author], [stock.topic], [stock.genre], [])
        ]
        self._by_author, _, self._by_genre, self._by_audience = self._likenesses
        self._of_any_language = _Shelves(weight, stock.audience)
        self._works_for = [np.flatnonzero(stock.audience == age) for age in (CHILD, TEEN, ADULT)]

    def borrow(self, quotas: Array) -> Borrowed:
        patron, opener, day = self._choose(quotas)

        # Whichever volumes were drawn, a patron reads that many from the start of the series.
        series = patron * len(self._opener) + opener
        work = opener + _earlier(series)
        day = self._while_held(day, self._added[work])
        order = np.lexsort((work, series))
        patron, work, day = patron[order], work[order], day[np.lexsort((day, series))]

        first = self._first_title[work]
        title = first + (self._rng.random(len(work)) ** 2 * self._stock.editions[work]).astype(int)
        title = np.where(self._stock.added[title] <= day, title, first)
        return self._top_up(Borrowed(patron, title, day), quotas)

    def _choose(self, quotas: Array) -> tuple[Array, Array, Array]:
        """Patron, work and day of each loan, with a series' first volume standing for any."""
        favorites = self._favorites(len(quotas))
        joined = -np.minimum(self._rng.uniform(30, 8 * DAYS, len(quotas)), DAYS)
        patron, opener, day = np.empty(0, int), np.empty(0, int), np.empty(0)
        for attempt in range(_ROUNDS):
            wanted = quotas - np.bincount(patron, minlength=len(quotas))
            if not wanted.any():
                break
            if attempt >= _ROUNDS // 2:  # their shelves are running out, so try another
                favorites[:, 0] = self._of_any_language.beside(favorites[:, 0], self._rng)
            who = np.repeat(np.arange(len(quotas)), wanted * (1 + attempt // 2))
            more = self._spells(who, favorites, joined)
            patron, opener, day = map(np.append, (patron, opener, day), more, strict=True)
            kept = np.flatnonzero(
                _earlier(patron * len(self._opener) + opener) < self._volumes[opener]
            )
            kept = kept[_earlier(patron[kept]) < quotas[patron[kept]]]
            patron, opener, day = patron[kept], opener[kept], day[kept]
        return patron, opener, day

    def _favorites(self, patrons: int) -> Array:
        rng = self._rng
        main = rng.integers(len(self._opener), size=patrons)
        second = self._by_genre.beside(main, rng)
        third = self._by_audience.beside(main, rng)
        # Some adults borrow for a child, and some teens read adults' books.
        crossing = rng.random(patrons) < _PARENTS
        for reader, shelf in ((ADULT, CHILD), (TEEN, ADULT)):
            who = crossing & (self._stock.audience[main] == reader)
            if len(self._works_for[shelf]):
                third[who] = rng.choice(self._works_for[shelf], who.sum())
        return np.stack([main, second, third], axis=1)

    def _spells(self, who: Array, favorites: Array, joined: Array) -> tuple[Array, Array, Array]:
        rng = self._rng
        work = favorites[who, rng.choice(3, len(who), p=_FAVORITE_SHARES)]
        likeness = rng.choice(4, len(who), p=_LIKENESS_SHARES)
        for number, shelves in enumerate(self._likenesses):
            work[likeness == number] = shelves.beside(work[likeness == number], rng)
        day = self._while_held(joined[who] * rng.random(len(who)), self._added[work])

        lengths = rng.geometric(np.where(self._stock.volume[work] > 0, 0.45, 0.8))
        who, work, day = (np.repeat(column, lengths) for column in (who, work, day))
        step = places(lengths)
        roaming = (step > 0) & (self._stock.volume[work] == 0)
        work[roaming] = self._by_author.beside(work[roaming], rng)
        day += 21 * step + rng.uniform(0, 14, len(day)) * (step > 0)
        past = day < 0
        return who[past], self._opener[work[past]], day[past]

    def _while_held(self, day: Array, added: Array) -> Array:
        """Move a loan from before its title came to the months after: new books are in demand."""
        soon = added + self._rng.exponential(120, len(day)) % -added
        return np.where(day < added, soon, day)

    def _top_up(self, loans: Borrowed, quotas: Array) -> Borrowed:
        """Patrons who have read all that suits them take whatever is left."""
        counts = np.bincount(loans.patron, minlength=len(quotas))
        ends, parts = counts.cumsum(), [loans]
        for patron in np.flatnonzero(counts < quotas):
            had = loans.title[ends[patron] - counts[patron] : ends[patron]]
            drawn = self._rng.choice(len(self._stock.added), quotas[patron], replace=False)
            title = drawn[~np.isin(drawn, had)][: quotas[patron] - len(had)]
            day = np.maximum(self._stock.added[title], -DAYS) * (1 - self._rng.random(len(title)))
            parts.append(Borrowed(np.full(len(title), patron), title, day))
        return Borrowed.joined(parts)


def _earlier(keys: Array) -> Array:
    """How many equal keys come before each.

    >>> _earlier(np.array([7, 3, 7, 7])).tolist()
    [0, 0, 1, 2]
    """
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - ordered.searchsorted(ordered)
    return counts
