"""One study, three ways: report.html, results.json and a few lines for the terminal."""

from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined

from bookwheel_trainer.evaluation import charts
from bookwheel_trainer.evaluation.scoreboard import Scoreboard

_HEADLINES = {
    "loans": ("precision@10", "recall@10", "map@10", "ndcg@10", "abis@10"),
    "ratings": ("precision", "recall", "fpr", "diversity", "novelty"),
}


def write_report(folder: Path, kind: str, verdict: list[str], study: Any) -> str:
    """Gives the lines. `kind` names the template that knows the study's parts."""
    parts = dict(vars(study))
    board = parts.pop("scoreboard")
    results = {"kind": kind, "verdict": verdict} | vars(board) | parts
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["charts"] = charts
    templates.filters["as"] = format
    page = templates.get_template(f"{kind}.html").render(results, board=board)
    (folder / "results.json").write_bytes(orjson.dumps(results, option=orjson.OPT_INDENT_2))
    (folder / "report.html").write_text(page, encoding="utf-8")
    return "\n".join((*verdict, "", _table(board, _HEADLINES[kind])))


def _table(board: Scoreboard, figures: tuple[str, ...]) -> str:
    width = max(map(len, board.everything))
    lines = [f"{'':{width}}" + "".join(f"{figure:>14}" for figure in figures)]
    lines += [
        f"{name:{width}}" + "".join(f"{values[figure]:14.4f}" for figure in figures)
        for name, values in board.everything.items()
    ]
    return "\n".join(lines)
