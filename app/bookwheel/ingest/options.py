"""What a user may say about an import."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.mapping.systems import SYSTEMS

MARC_8, ISO_5426 = "marc-8", "iso-5426"


@dataclass(frozen=True)
class ImportOptions:
    """The options of `bookwheel import`, checked when they are made."""

    dry_run: bool = False
    replace: bool = False
    force: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    """A header for each field that is not found by its usual names."""
    system: str | None = None
    date_order: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.system not in (None, *SYSTEMS):
            raise InvalidInputError(f"--system is one of {', '.join(SYSTEMS)}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise InvalidInputError("--date-order is dmy or mdy.")
        try:
            if self.encoding not in (None, MARC_8, ISO_5426):
                "a".encode(self.encoding)
        except LookupError, ValueError:
            raise InvalidInputError("--encoding takes a name such as utf-8 or cp1252.") from None

    def words(self) -> Iterator[str]:
        """The options as a command line has them."""
        for name, value in vars(self).items():
            if name == "columns":
                for pair in value.items():
                    yield from ("--column", "=".join(pair))
            elif value:
                yield from (f"--{name.replace('_', '-')}", *([] if value is True else [value]))
