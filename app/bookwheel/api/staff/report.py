"""Routes for the report to management."""

import csv
from io import StringIO

from fastapi import Request, Response

from bookwheel.api.routing import router_for, services
from bookwheel.service.report import Line, read_report

router = router_for("staff", tag="Staff")


@router.get("/staff/report")
async def report(request: Request) -> list[Line]:
    """By month and type of row: patrons reached, clicks, and the loans that followed."""
    return await services(request).runtime.read(read_report)


@router.get(
    "/staff/report.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
async def report_as_csv(request: Request) -> Response:
    """The same for a spreadsheet. It holds figures and our own words, so no cell is a formula."""
    text = StringIO()
    lines = (line.model_dump().values() for line in await report(request))
    csv.writer(text).writerows(([field.title for field in Line.model_fields.values()], *lines))
    return Response(text.getvalue(), media_type="text/csv")
