"""`bookwheel status` and `bookwheel policy`, which show what the database holds."""

from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
import typer

from bookwheel.cli.syncing import whose_history
from bookwheel.cli.terminal import database, location, printable, say
from bookwheel.errors import InvalidInputError


def status(as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False) -> None:
    """Say whether all is well, what is loaded, and how the last runs went."""
    from bookwheel.store.status import read_status

    with database() as opened:
        figures = read_status(opened)
    if as_json:
        typer.echo(orjson.dumps(figures, option=orjson.OPT_INDENT_2))
        return
    for text in [each["text"] for each in figures["problems"]] or ["All is well."]:
        typer.echo(printable(text))
    typer.echo(f"\ndata     {location(opened)}")
    for name in ("titles", "works", "copies", "loans", "patrons"):
        typer.echo(f"{name:<9}{figures[name]:,}")
    if model := figures["model"]:
        typer.echo(f"model    {model['name']}, trained {_age(model['age_seconds'])}")
    else:
        step = _next_step(figures, syncs=bool(opened.settings.source))
        typer.echo(f"model    none yet; next, run `bookwheel {step}`")
    if sync := figures["sync"]:
        _show_sync(sync)
    for run in {run["job"]: run for run in reversed(figures["runs"])}.values():
        _show_run(run)


def _show_run(run: dict[str, Any]) -> None:
    done = ", ".join(f"{count:,} {what}" for what, count in run["counts"].items() if count)
    outcome = "FAILED" if run["error"] else done or "nothing new"
    typer.echo(
        f"last     {run['job']}, {_ago(run['at'])}: {outcome if run['ended'] else 'not ended'}"
    )
    for reason, count in run["rejected"].items():
        typer.echo(printable(f"         {count:,} rejected: {reason}"))


def _show_sync(sync: dict[str, Any]) -> None:
    typer.echo(f"synced   {_ago(sync['succeeded_at'])}")
    for line in whose_history(sync["patrons"]):
        typer.echo(printable(f"         {line}"))


def _next_step(figures: dict[str, Any], *, syncs: bool) -> str:
    if syncs:
        return "train" if figures["titles"] else "sync"
    if not figures["titles"]:
        return "import titles FILE"
    return "train" if figures["loans"] else "import loans FILE"


def _ago(moment: datetime | None) -> str:
    return _age(int((datetime.now(UTC) - moment).total_seconds())) if moment else "never"


def _age(seconds: int) -> str:
    """
    >>> [_age(seconds) for seconds in (5, 5_400, 90_000, 260_000)]
    ['just now', '90 minutes ago', '25 hours ago', '3 days ago']
    """
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length} {unit} ago"
    return "just now"


def policy(
    reset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put this setting back to its default.")
    ] = None,
) -> None:
    """Show the settings that are stored with the data, which every process obeys."""
    from bookwheel.policy import POLICY_SETTINGS
    from bookwheel.store.db.policy import read_policy, reset_policy

    if reset not in (None, *POLICY_SETTINGS):
        raise InvalidInputError(f"--reset takes one of {', '.join(POLICY_SETTINGS)}.")
    with database("ignore") as opened:
        if reset:
            reset_policy(opened, reset)
            say(f"Reset {reset}. Take it out of the settings too, or it will be stored again.")
        with opened.read() as connection:
            stored = read_policy(connection)
    values = {
        "TZ": stored.time_zone or "not known yet",
        "codes": ", ".join(f"{len(table)} for {name}" for name, table in stored.codes.items()),
        "anonymous_patrons": len(stored.anonymous_patrons),
        "opt_in": str(stored.opt_in).lower(),
        "retention_days": stored.retention_days or "no limit",
        "event_days": stored.event_days,
    }
    for name, value in values.items():
        source = f" (from {stored.files[name]})" if name in stored.files else ""
        typer.echo(f"{name:<19}{value or 'none'}{source}")
