"""`bookwheel sync`."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from typer import Option

from bookwheel.cli.terminal import database, keep_policy, progress_bars, say


def sync(
    full: Annotated[bool, Option("--full", help="Read every record again.")] = False,
    force: Annotated[bool, Option("--force", help="Let it remove a large share.")] = False,
) -> None:
    """Pull what has changed from the library's system. Repeating it is harmless."""
    from bookwheel import sync

    with database() as opened, progress_bars() as progress:
        if opened.settings.source:
            keep_policy(opened)  # first, since a run that fails keeps what it has stored
        report = sync.sync(opened, full=full, force=force, progress=progress)
    for remark, count in report.remarks.most_common():
        say(f"{count:,} {remark}. The first is title {report.examples[remark]}.")
    changes = (f"{count:,} {what}." for what, count in (+report.changes).items())
    say(" ".join(changes) or "Nothing new.")
    for line in whose_history(report.patrons):
        say(line)


def whose_history(patrons: Mapping[str, int]) -> Iterator[str]:
    """How many patrons' history is used, and why the others' is not."""
    return (f"Patrons who {reason}: {count:,}" for reason, count in patrons.items())
