"""`bookwheel experiments`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bookwheel.cli.terminal import database, say
from bookwheel.errors import InvalidInputError, first_complaint

if TYPE_CHECKING:
    from bookwheel.experiments.arms import Arm
    from bookwheel.experiments.results import Interval, Results

app = typer.Typer(help="Compare recommenders on real patrons.", no_args_is_help=True)

_ARM = (
    "NAME[,model=M][,preset=P][,strategy=S], once for each arm, the control first. "
    "What is left out is as patrons get it now."
)
_HIDDEN = "-"


@app.command()
def start(
    name: str,
    arm: Annotated[list[str], typer.Option(help=_ARM)],
    planned_patrons: Annotated[
        int, typer.Option(help="How many patrons you expect in two arms together.")
    ] = 2_000,
) -> None:
    """Split patrons at random among two to six arms."""
    from pydantic import ValidationError

    from bookwheel.experiments.arms import ExperimentSpec
    from bookwheel.service import experiments

    with database() as opened:
        arms = [*map(_stated, arm)]
        try:
            design = ExperimentSpec(name=name, arms=arms, planned_patrons=planned_patrons)
        except ValidationError as error:
            raise InvalidInputError(f"{first_complaint(error.errors())}. See --help.") from None
        design = experiments.start(opened, design)
    say(f"Started {name}: {' against '.join(map(_described, design.arms))}.")


@app.command("list")
def list_experiments() -> None:
    """List the experiments, the newest first."""
    from bookwheel.service.experiments import read_overview

    with database() as opened:
        overview = read_overview(opened)
    for each in overview.experiments:
        end = f"{each.stopped_at:%Y-%m-%d}" if each.stopped_at else "running"
        arms = ", ".join(arm.name for arm in each.arms)
        typer.echo(f"{each.name}\t{each.started_at:%Y-%m-%d}\t{end}\t{arms}")
    say(f"Outside an experiment, patrons get {_described(overview.usual)}.")


@app.command()
def results(
    name: str,
    as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Write the plot: .svg, .png or .pdf.")] = None,
) -> None:
    """Show the rates, their intervals and the verdict."""
    from bookwheel.experiments.plot import FORMATS, draw
    from bookwheel.service.experiments import read_results

    file_format = plot.suffix[1:].lower() if plot else ""
    if plot and file_format not in FORMATS:
        raise InvalidInputError("--plot needs a name that ends in .svg, .png or .pdf.")
    with database() as opened:
        found = read_results(opened, name)
    if plot:
        plot.write_bytes(draw(found, file_format))
    typer.echo(found.model_dump_json(indent=2) if as_json else _report(found))


@app.command()
def stop(name: str) -> None:
    """Give everyone the usual page again. The results stay."""
    from bookwheel.service import experiments

    with database() as opened:
        experiments.stop(opened, name)
    say(f"Stopped {name}.")


@app.command()
def adopt(
    name: str,
    arm: Annotated[str | None, typer.Option(help="Adopt this arm, whatever the verdict.")] = None,
) -> None:
    """Stop an experiment and give its winner to everyone."""
    from bookwheel.service import experiments

    with database() as opened:
        adopted = experiments.adopt(opened, name, arm)
    say(f"Everyone now gets {_described(adopted)}.")


@app.command()
def reset() -> None:
    """Forget the adopted arm, so that the settings decide again."""
    from bookwheel.service import experiments

    with database() as opened:
        experiments.reset(opened)
    say("The settings decide again. The live model stays until the next `bookwheel train`.")


def _stated(text: str) -> dict[str, str]:
    name, *choices = re.sub(r"\s*([,=])\s*", r"\1", text.strip()).split(",")
    if "=" in name or not all("=" in choice for choice in choices):
        raise InvalidInputError("Write an arm as --arm NAME or --arm NAME,strategy=novelty.")
    return {"name": name} | dict(choice.split("=", 1) for choice in choices)


def _described(arm: Arm) -> str:
    return f"{arm.name} ({arm.model}, {arm.preset}, {arm.strategy})"


def _report(found: Results) -> str:
    from bookwheel.engine.index.figures import MIN_PATRONS
    from bookwheel.experiments.results import METRICS

    lines = [found.verdict.text]
    for arm in found.arms:
        rows = {
            "Patrons": f"{arm.patrons:,}" if arm.patrons else _HIDDEN,
            "Impressions": f"{arm.impressions:,}" if arm.impressions else _HIDDEN,
        }
        for metric, label in METRICS.items():
            figures = getattr(arm, metric)
            rows[label] = _spelled(figures.rate, "", "%") if figures else _HIDDEN
            if figures and figures.difference:
                rows[label] += f", {_spelled(figures.difference, '+', ' points')}"
        lines += ["", _described(arm), *(f"  {label:<20}{text}" for label, text in rows.items())]
    lines += [
        "",
        f"Points are against the first arm. {_HIDDEN} stands for under {MIN_PATRONS} patrons.",
    ]
    if found.balance is not None:
        sizes = "uneven" if found.verdict.outcome == "uneven" else "as chance would have them"
        lines += [f"The arms' sizes are {sizes} (p = {found.balance:.2g})."]
    return "\n".join(lines)


def _spelled(interval: Interval, sign: str, unit: str) -> str:
    text = f"{100 * interval.value:{sign}.2f}{unit}"
    if interval.low is None or interval.high is None:
        return text
    return f"{text} [{100 * interval.low:{sign}.2f}, {100 * interval.high:{sign}.2f}]"
