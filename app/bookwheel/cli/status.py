"""`bookwheel status` and `bookwheel policy`, which show what the database holds."""

from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
import typer

from bookwheel.cli.syncing import whose_history
from bookwheel.cli.terminal import database, location, printable, say
from bookwheel.errors import InvalidInputError


def status(as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False) -> None:
    """Show what is loaded, the age of the model, and how the last sync went."""
    from bookwheel.store.status import read_status

    with database() as opened:
        figures = read_status(opened)
    if as_json:
        typer.echo(orjson.dumps(figures, option=orjson.OPT_INDENT_2))
        return
    typer.echo(f"data     {location(opened)}")
    for name in ("titles", "works", "copies", "loans", "patrons"):
        typer.echo(f"{name:<9}{figures[name]:,}")
    if model := figures["model"]:
        typer.echo(f"model    {model['name']}, trained {_age(model['age_seconds'])}")
    else:
        step = _next_step(figures, syncs=bool(opened.settings.source))
        typer.echo(f"model    none yet; next, run `bookwheel {step}`")
    if sync := figures["sync"]:
        _show_sync(sync)


def _show_sync(sync: dict[str, Any]) -> None:
    def ago(moment: datetime | None) -> str:
        return _age(int((datetime.now(UTC) - moment).total_seconds())) if moment else "never"

    if sync["error"]:
        typer.echo(printable(f"sync     FAILED {ago(sync['tried_at'])}: {sync['error']}"))
    typer.echo(f"synced   {ago(sync['succeeded_at'])}")
    for line in whose_history(sync["patrons"]):
        typer.echo(printable(f"         {line}"))


def _next_step(figures: dict[str, Any], *, syncs: bool) -> str:
    if syncs:
        return "train" if figures["titles"] else "sync"
    if not figures["titles"]:
        return "import titles FILE"
    return "train" if figures["loans"] else "import loans FILE"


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
