"""Which audiences and languages suit a reader, going by their loans."""

import numpy as np

from bookwheel.engine.arrays import Array, Texts, distinct, known
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import ADULT, AUDIENCES, CHILD, TEEN, UNKNOWN
from bookwheel.records import Audience

_OLDER_SHARE = 0.2
"""Beyond one stray loan, how much of a young reader's borrowing may be for older readers."""
_TELLING_SHARE = 0.1
"""How much must be known to be for the young, where the rest is of unknown audience."""
_LANGUAGE_SHARE = 0.1


def young_audience(catalog: Catalog, loans: Array) -> Audience | None:
    """`child` or `teen`, if the loans show a reader to be one."""
    allowed = audiences_for(catalog, titles_read(catalog, loans), None)
    return None if allowed[ADULT] else "teen" if allowed[TEEN] else "child"


def titles_read(catalog: Catalog, loans: Array) -> Array:
    """The titles of some loans, each once, as far as the catalog has them."""
    read = distinct(known(loans, len(catalog)))
    return read[catalog.work[read] > 0]


def audiences_for(catalog: Catalog, read: Array, stated: Audience | None) -> Array:
    """Whether each audience code may be shown."""
    allowed = np.zeros(len(AUDIENCES), bool)
    if stated:
        allowed[AUDIENCES.index(stated)] = True
        allowed[UNKNOWN] = stated == "adult"
        return allowed
    if not len(read):
        return ~allowed

    unknown, child, teen, adult = np.bincount(catalog.audience[read], minlength=4).tolist()
    grown = adult if catalog.labels_adults else adult + unknown
    tolerated = 1 + _OLDER_SHARE * (child + teen + grown)
    is_teen = child + teen >= _TELLING_SHARE * len(read) and grown <= min(tolerated, child + teen)
    is_child = is_teen and child > 0 and teen + grown <= min(tolerated, child)
    # One children's book does not make an adult a parent.
    allowed[CHILD] = child > (0 if is_teen else 1)
    allowed[TEEN] = teen > 0 and not is_child
    allowed[[UNKNOWN, ADULT]] = not is_teen
    return allowed


def languages_for(catalog: Catalog, read: Array, stated: tuple[str, ...]) -> Array:
    """Whether each language code may be shown. An unknown one counts as the library's main one."""
    if stated:
        allowed = flags(catalog.languages, stated)
    else:
        spoken = catalog.language[read]
        spoken = np.where(spoken, spoken, catalog.main_language)
        counts = np.bincount(spoken, minlength=len(catalog.languages))
        allowed = counts >= min(2, _LANGUAGE_SHARE * len(read))
    allowed[0] = allowed[catalog.main_language] or not catalog.main_language
    return allowed


def flags(names: Texts, wanted: tuple[str, ...]) -> Array:
    """For each of the names, whether it is wanted."""
    return np.isin(np.arange(len(names)), [names.find(name.encode()) or -1 for name in wanted])
