"""Routes for experiments."""

from typing import Annotated

from fastapi import Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from bookwheel.api.examples import EXPERIMENT
from bookwheel.api.routing import router_for, services
from bookwheel.experiments import plot
from bookwheel.experiments.arms import Arm, ExperimentSpec, Name
from bookwheel.experiments.results import Results
from bookwheel.service import experiments

router = router_for("staff", tag="Experiments")

_Named = Annotated[str, Path(description="The experiment's name", examples=[EXPERIMENT])]

_SVG = "image/svg+xml"


class Adoption(BaseModel, extra="forbid"):
    arm: Name | None = Field(None, description="Left out, the winner")


@router.get("/staff/experiments")
async def list_experiments(request: Request) -> experiments.Overview:
    """Every experiment so far, and what patrons get outside one."""
    return await services(request).runtime.read(experiments.read_overview)


@router.post("/staff/experiments", status_code=204)
async def start_experiment(request: Request, design: ExperimentSpec) -> None:
    """Split patrons among the arms, of which the first is the control. One runs at a time."""
    await services(request).runtime.write(experiments.start, design)


@router.get("/staff/experiments/{name:id}")
async def read_results(request: Request, name: _Named) -> Results:
    """Click-through and loan rates, with intervals that hold however often they are read."""
    return await services(request).runtime.read(experiments.read_results, name)


@router.get(
    "/staff/experiments/{name:id}/plot",
    response_class=Response,
    responses={200: {"content": {_SVG: {}}}},
)
async def draw_plot(request: Request, name: _Named) -> Response:
    """Each arm's difference from the control."""
    image = await run_in_threadpool(plot.draw, await read_results(request, name), "svg")
    return Response(image, media_type=_SVG)


@router.post("/staff/experiments/{name:id}/stop", status_code=204)
async def stop_experiment(request: Request, name: _Named) -> None:
    """Give everyone the usual page again. Loans still count for 14 days after their click."""
    await services(request).runtime.write(experiments.stop, name)


@router.post("/staff/experiments/{name:id}/adopt")
async def adopt_arm(request: Request, name: _Named, adoption: Adoption) -> Arm:
    """Stop the experiment, and give everyone the model, preset and strategy of one arm."""
    return await services(request).runtime.write(experiments.adopt, name, adoption.arm)


@router.delete("/staff/adopted", status_code=204)
async def forget_adopted(request: Request) -> None:
    """Let the settings decide again. The live model stays until the next training run."""
    await services(request).runtime.write(experiments.reset)
