"""`bookwheel import`."""

import dataclasses
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bookwheel.cli.terminal import database, keep_policy, progress_bars, say
from bookwheel.errors import InvalidInputError, MissingColumnsError

if TYPE_CHECKING:
    from bookwheel.ingest.report import Report

_WHEN_MISSING = {
    "genres": "Titles without genres are in no genre row.",
    "subjects": "Titles without subjects are in no subject row, and rarely in a seasonal one.",
    "audience": "Titles without an audience are not shown to children. "
    "Shelf or item-type codes under [codes] in the settings can supply it.",
}


def import_files(
    kind: Annotated[str, Argument(metavar="titles|copies|loans")],
    files: Annotated[list[Path], Argument(help="CSV, xlsx, JSON, MARC 21 or UNIMARC; or gzipped.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would happen.")] = False,
    replace: Annotated[bool, Option("--replace", help="Remove what the files lack.")] = False,
    force: Annotated[bool, Option("--force", help="Let --replace remove a large share.")] = False,
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=HEADER", help="Where a field is. Repeatable.")
    ] = None,
    system: Annotated[str | None, Option(metavar="koha|evergreen|sierra|folio")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="For 03/04/2025.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as cp1252.")] = None,
) -> None:
    """Load an export, all or nothing. Repeating it is harmless."""
    from bookwheel.ingest import load
    from bookwheel.ingest.options import ImportOptions

    pairs = [each.partition("=") for each in column or ()]
    if not all(sign for _, sign, _ in pairs):
        raise typer.BadParameter("write it as FIELD=HEADER", param_hint="--column")
    options = ImportOptions(
        dry_run,
        replace,
        force,
        {field.strip().lower(): header.strip() for field, _, header in pairs},
        system and system.lower(),
        date_order and date_order.lower(),
        encoding and encoding.lower(),
    )
    with database() as opened, progress_bars() as progress:
        try:
            report = load.import_files(opened, kind.lower(), files, options, progress)
        except MissingColumnsError as error:
            mended = dataclasses.replace(options, columns={**options.columns, **error.likeliest})
            command = shlex.join(("bookwheel", "import", kind, *map(str, files), *mended.words()))
            raise InvalidInputError(
                f"{error.cause} Check the headers in this, and run it: {command}"
            ) from None
        if not dry_run:
            keep_policy(opened)
    for line in _described(report, dry_run=dry_run):
        say(line)


def _described(report: Report, *, dry_run: bool) -> Iterator[str]:
    for file in report.files:
        yield f"{file.name}: {file.rows:,} rows" + (f" ({file.format})" if file.format else "")
        if file.encoding:
            yield f"  Not Unicode, so read as {file.encoding}. If it is not, add --encoding NAME."
        for field, header in file.mapping.items():
            if dry_run or field != header.lower():
                yield f"  {field} <- {header}"
        undated = "user_id" in file.mapping and "loaned_at" not in file.mapping
        if file.unread and (dry_run or undated):
            yield f"  not read: {', '.join(file.unread)[:400]}"
        if file.unread and undated:
            yield "  The loans are undated. If a column has dates, add --column loaned_at=HEADER."
        for (outcome, reason), count in file.counts.most_common():
            yield f"  {count:,} {outcome} at {file.where((outcome, reason))}: {reason}"
    for sample in report.samples if dry_run else ():
        yield "For example:"
        for field, value in sample.items():
            if value not in (None, ()):
                yield f"  {field}: {'; '.join(value) if isinstance(value, tuple) else value}"
    changes = "".join(f" {count:,} {what}." for what, count in report.changes.items())
    yield f"{report.kept:,} rows kept, {report.rejected:,} rejected.{changes}"
    if report.shelved:
        yield f"{report.shelved:,} copies went out or came in."
    if report.repeated:
        yield f"{report.repeated:,} loans were already stored, or stand in the files twice."
    if report.withheld:
        yield f"{report.withheld:,} loans withheld: anonymous, erased, not consented to or too old."
    for what, count in (+report.spared).items():
        yield f"{count:,} absent {what} stay, since rows that gave no record may stand for them."
    if report.newer:
        yield f"{report.newer:,} titles came through the API lately, and can only be restricted."
    if report.unrevived:
        yield f"{report.unrevived:,} copies stay unlendable, since no status column says otherwise."
    for field, consequence in _WHEN_MISSING.items() if report.completeness else ():
        share = report.completeness[field]
        yield f"{share:.0%} of titles have {field}. {consequence if share < 0.9 else ''}".strip()
    if dry_run:
        yield "This was a dry run, and nothing was changed."
