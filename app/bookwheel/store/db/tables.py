"""The schema. The migrations build it; a test holds the two together."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Float,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


# One row. Its tokens are random, so a restored backup never meets an old cache key.
state = Table(
    "state",
    metadata,
    _key("secret_check", LargeBinary),
    _required("revision", Text),  # changes with anything that a worker holds in memory
    _required("collection", Text),  # changes with any title or copy
    Column("indexed", Text),  # the arrays of 1.0, which keeps serving during an upgrade
    Column("indexed_at", BigInteger),
    Column("imported_at", BigInteger),
    _required("logged", Text, server_default=""),  # the last `collection` that came with a log
    _required("base", Text, server_default=""),  # changes when all titles must be indexed again
    _required("loans", Text, server_default=""),  # changes when the loans must be counted again
    _required("pulse", BigInteger, server_default="0"),  # rises with the shelves and each sync
    Column("shelves_at", BigInteger),  # when every copy's status was last current
)

# Titles and patrons are never deleted, so their numbers are never reused, and bulk
# tables can refer to them without foreign keys, which would triple the time of an import.
titles = Table(
    "titles",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("work_key", Text),
    _required("id", Text, unique=True),
    _required("title", Text),
    Column("author", Text),
    _required("genres", Text),  # one to a line
    _required("subjects", Text),
    Column("audience", Text),
    Column("medium", Text),
    Column("fiction", Boolean),
    Column("language", Text),
    Column("year", Integer),
    Column("first_published", Integer),
    Column("added", Date),
    Column("series", Text),
    Column("series_number", Float),
    Column("isbn", Text),
    Column("work_id", Text),
    _required("hidden", Boolean),
    Column("summary", Text),
    Column("call_number", Text),
    Column("publisher", Text),
    _required("listed", Boolean),  # false once a full export lacks it, and until one has it again
    Column("posted_at", BigInteger),  # when the API last set or withdrew it
)

copies = Table(
    "copies",
    metadata,
    _key("id", Text),
    Column("barcode", Text),
    _required("title", Integer, index=True),
    Column("branch", Text),
    _required("lendable", Boolean),
    Column("added", Date),
    Column("audience", Text),  # by the library's own codes, which overrule the title's record
    Column("medium", Text),
    Column("call_number", Text),
    Column("out", Boolean),
    Column("current_branch", Text),  # where it stands, if not at `branch`
    _required("listed", Boolean),  # false once a full export has left it out
    Column("posted_at", BigInteger),  # when the API last set it
)

changed_titles = Table("changed_titles", metadata, _key("change", Text), _key("title", Integer))

# The pulse at which a title's copies last changed. Title 0 stands for all.
shelf_changes = Table(
    "shelf_changes", metadata, _key("title", Integer), Column("pulse", BigInteger, index=True)
)

harvested = Table(
    "harvested", metadata, _key("identifier", Text), _required("title_id", Text, index=True)
)

patrons = Table(
    "patrons",
    metadata,
    Column("number", Integer, primary_key=True),
    _required("key", LargeBinary, unique=True),
    _required("stamp", Text),  # replaced whenever the patron's data changes
    Column("consent", Boolean),  # true if opted in, false if opted out
    Column("erased_at", BigInteger),
    _required("scrubs", Integer, server_default="0"),  # how often something was erased
    Column("branch", Text),  # their own, in the library's system
    Column("digest", Text),  # of their loans and holds there, when those were last pulled
    sqlite_autoincrement=True,
)

loans = Table(
    "loans",
    metadata,
    _key("patron", Integer),
    _key("title", Integer),
    _key("at", BigInteger),
    _required("arrival", BigInteger),  # when we got it, in nanoseconds; orders equal times
    _required("posted", Boolean),  # through the API, so an older export cannot know of it
    Column("source_id", BigInteger),  # in the library's system, which may forget the title
    sqlite_with_rowid=False,
)


def loan_keys(name: str, *more: str) -> Table:
    """A temporary table of patron, title and time, and `more` columns of loans."""
    columns = (
        Column(key.name, key.type) for key in (*loans.primary_key, *map(loans.c.__getitem__, more))
    )
    return Table(name, MetaData(), *columns, prefixes=["TEMPORARY"])


forgotten = Table(
    "forgotten",
    metadata,
    _key("patron", Integer),
    _key("mark", LargeBinary),  # see forgetting.py
    _required("until", BigInteger),  # UNDATED unless the patron asked to forget this title
)

dismissals = Table("dismissals", metadata, _key("patron", Integer), _key("title", Integer))

holds = Table("holds", metadata, _key("patron", Integer), _key("title", Integer))

# The body is `Preferences`, as JSON.
preferences = Table("preferences", metadata, _key("patron", Integer), _required("body", Text))

events = Table(
    "events",
    metadata,
    _key("patron", Integer),
    _key("day", Integer),  # in the library's zone
    _key("type", Text),
    _key("title", Integer),
    _key("row_type", Text),
    _key("experiment", Text),  # empty outside one
    _required("arm", Text),
    _required("at", BigInteger),
)

models = Table(
    "models",
    metadata,
    _key("id", Text),
    _required("name", Text),
    _required("trained_at", BigInteger),
    _required("report", JSON),
)

# One slot for each model name, and the slot "live" for the model that serves.
slots = Table(
    "slots", metadata, _key("name", Text), _required("model", Text), Column("previous", Text)
)

predictions = Table(
    "predictions",
    metadata,
    _key("patron", Integer),
    _key("model", Text),
    _required("stamp", Text),  # the patron's, when training began
    _required("scrubs", Integer),
    _required("works", LargeBinary),  # little-endian 32-bit title numbers, best first
)

# Artifacts (the catalog, the loan figures and the models), as pieces of their files.
arrays = Table(
    "arrays",
    metadata,
    _key("bundle", Text),
    _key("name", Text),
    _key("part", Integer),
    _required("data", LargeBinary),
)

keys = Table(
    "keys",
    metadata,
    _key("name", Text),
    _required("hash", LargeBinary, unique=True),
    _required("role", Text),
    _required("created_at", BigInteger),
)

documents = Table("documents", metadata, _key("name", Text), _required("body", JSON))
