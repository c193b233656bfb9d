"""`bookwheel status`."""

from typing import Annotated, Any

import orjson
import typer

from bookwheel.cli.terminal import database, location


def status(as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False) -> None:
    """Show what is loaded, and the age of the model."""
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
        typer.echo(f"model    none yet; next, run `bookwheel {_next_step(figures)}`")


def _next_step(figures: dict[str, Any]) -> str:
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
