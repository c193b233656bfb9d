"""How much the catalog says about its titles."""

from sqlalchemy import Connection, Text, func, select

from bookwheel.store.catalog.titles import with_copies

_FIELDS = (
    "author",
    "genres",
    "subjects",
    "audience",
    "medium",
    "fiction",
    "language",
    "added",
    "series",
    "isbn",
)


def read_completeness(connection: Connection) -> dict[str, float]:
    """For each field, the share of titles that have it. Hidden titles do not count."""
    titles = with_copies().subquery()
    known = (titles.c[name].cast(Text) != "" for name in _FIELDS)
    counts = select(func.count(), *(func.count().filter(test) for test in known))
    total, *having = connection.execute(counts.select_from(titles).where(~titles.c.hidden)).one()
    return {name: count / (total or 1) for name, count in zip(_FIELDS, having, strict=True)}
