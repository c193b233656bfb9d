"""Routes for operators."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from bookwheel.api.routing import services
from bookwheel.service.metrics import render_metrics

router = APIRouter(tags=["Operations"])


@router.get("/healthz")
async def liveness() -> dict[str, str]:
    """Answers at once for as long as the process runs."""
    return {"status": "alive"}


@router.get("/readyz")
async def readiness(request: Request) -> dict[str, str | None]:
    """503 while the database is out of reach, or its changes cannot be picked up."""
    runtime = services(request).runtime
    await runtime.check_ready()
    model = runtime.snapshot.usual.model
    return {"status": "ready", "model": model.id if model else None}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    runtime = services(request).runtime
    return Response(render_metrics(runtime.snapshot, runtime.news), media_type=CONTENT_TYPE_LATEST)
