"""`bookwheel evaluate`."""

import gc
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from bookwheel.cli.terminal import database, progress_bars, say
from bookwheel.cli.training import MODELS, require_torch
from bookwheel.errors import InvalidInputError
from bookwheel.gc_tuning import in_bulk

_ON_LOANS = "blend,lightgcn,popular,random"
_ON_RATINGS = "ubcf:25,ibcf:30,ubcf:50,ubcf:100,ubcf:200,ubcf:300,popular"


def evaluate(
    out: Annotated[
        Path, Option(file_okay=False, help="Where to write the report and the results.")
    ],
    models: Annotated[
        str | None,
        Option(
            help=f"Any of {MODELS}, with commas. [default: {_ON_LOANS}; on ratings, {_ON_RATINGS}]"
        ),
    ] = None,
    test: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="Held-out loans; the imported ones train."),
    ] = None,
    split: Annotated[
        Literal["newest", "time", "random", "hundred"] | None,
        Option(
            help="Hold out each patron's newest loans, all loans after one day, a random quarter, "
            "or five loans of 100 patrons. [default: newest]"
        ),
    ] = None,
    cut: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], help="The first held-out day. Implies --split time."),
    ] = None,
    paper_filter: Annotated[
        bool, Option("--paper-filter", help="Keep only patrons with 10 to 50 loans a year.")
    ] = False,
    patrons: Annotated[
        int | None, Option(min=1, help="How many patrons' pages to measure. [default: 300]")
    ] = None,
    ratings: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="Evaluate on these ratings, and not on loans."),
    ] = None,
    given: Annotated[
        int | None,
        Option(min=1, help="Split ratings afresh, with this many revealed by each tested user."),
    ] = None,
    good_rating: Annotated[
        float | None,
        Option(help="The lowest rating that is a like. [default: 0, or the middle of the scale]"),
    ] = None,
) -> None:
    """Measure models and strategies on held-out loans or on ratings. Nothing is published."""
    on_loans = {"--test": test, "--split": split, "--cut": cut, "--patrons": patrons}
    if ratings:
        _refuse("with --ratings", on_loans | {"--paper-filter": paper_filter or None})
    else:
        _refuse("without --ratings", {"--given": given, "--good-rating": good_rating})
    if test:
        _refuse("with --test", {"--split": split, "--cut": cut})
    if split not in (None, "time"):
        _refuse(f"with --split {split}", {"--cut": cut})
    listed = (_ON_RATINGS if ratings else _ON_LOANS) if models is None else models
    names = list(dict.fromkeys(listed.lower().replace(",", " ").split()))
    if not names:
        raise InvalidInputError(f"--models names no model. Choose from {MODELS}.")
    out.mkdir(parents=True, exist_ok=True)

    if ratings:
        summary = _on_ratings(out, names, ratings, given, good_rating)
    else:
        require_torch()
        from bookwheel_trainer.evaluation import loans, report
        from bookwheel_trainer.studies.carousels import study_loans

        split = "time" if cut else split or "newest"
        design = loans.Design(split, cut and cut.date(), test, paper_filter)
        design = design._replace(patrons=patrons or design.patrons)
        with database() as opened, progress_bars() as progress:
            study = study_loans(opened, names, design, progress)
            progress("Drawing the report", 0, 0)
            summary = report.write_report(out, "loans", list(study.verdict()), study)
    typer.echo(summary)
    say(f"Wrote {out / 'report.html'} and {out / 'results.json'}.")


def _refuse(situation: str, options: dict[str, object]) -> None:
    for option, value in options.items():
        if value is not None:
            raise InvalidInputError(f"{option} has no meaning {situation}. Leave it out.")


@in_bulk()
def _on_ratings(
    out: Path, names: list[str], path: Path, given: int | None, good: float | None
) -> str:
    from threadpoolctl import threadpool_limits

    from bookwheel.ingest.ratings import read_ratings
    from bookwheel_trainer.evaluation import report
    from bookwheel_trainer.studies.jester import study_ratings, verdict

    with progress_bars() as progress, threadpool_limits(1, "blas"):
        progress("Reading the ratings", 0, 0)
        study = study_ratings(read_ratings(path), names, progress, given=given, good=good)
        progress("Drawing the report", 0, 0)
        summary = report.write_report(out, "ratings", list(verdict(study)), study)
    gc.freeze()  # spares the exit a walk through everything loaded
    return summary
