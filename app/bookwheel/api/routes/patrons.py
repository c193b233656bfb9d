"""Routes about one patron: their token, and their rights."""

from datetime import datetime
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, Field

from bookwheel.api.routing import TitleId, UserId, router_for, services
from bookwheel.records import Audience
from bookwheel.service import records
from bookwheel.service.access import Purpose
from bookwheel.store.patrons import rights

router = router_for("catalog", tag="Patrons")


class TokenRequest(BaseModel, extra="forbid"):
    """What a patron token is to fix."""

    audience: Audience | None = Field(None, description="Fixed, whatever the browser asks for")
    purpose: Purpose = Field("rows", description="An `account` token opens `/account`, and no rows")


class Token(BaseModel):
    """A short-lived credential for one patron's browser."""

    token: str
    expires_at: datetime


@router.post("/users/{user_id:id}/tokens")
async def issue_token(
    request: Request,
    user_id: UserId,
    query: Annotated[TokenRequest, Query()],
    body: TokenRequest | None = None,
) -> Token:
    """A short-lived token that opens this patron's `/me` or `/account` routes from a browser."""
    fixed = (body and body.audience) or query.audience
    purpose = body.purpose if body and "purpose" in body.model_fields_set else query.purpose
    asked = (_key(request, user_id), fixed, purpose)
    token, expires_at = await services(request).access.issue_token(*asked)
    return Token(token=token, expires_at=expires_at)


@router.get("/users/{user_id:id}/data")
async def export_patron(request: Request, user_id: UserId) -> rights.PatronData:
    """All that is held on a patron."""
    return await services(request).runtime.read(rights.export, _key(request, user_id))


@router.delete("/users/{user_id:id}", status_code=204)
async def erase_patron(request: Request, user_id: UserId) -> None:
    """Erase loans, predictions, events and cached pages. Old exports do not bring them back."""
    await services(request).runtime.erase(rights.erase, _key(request, user_id))


@router.delete("/users/{user_id:id}/loans/{title_id:id}", status_code=204)
async def forget_loan(request: Request, user_id: UserId, title_id: TitleId) -> None:
    """Erase a patron's loans of one title."""
    await services(request).runtime.erase(records.forget_loan, _key(request, user_id), title_id)


@router.put("/users/{user_id:id}/opt-out", status_code=204)
async def opt_out(request: Request, user_id: UserId) -> None:
    """Erase, and keep nothing from now on."""
    await services(request).runtime.erase(rights.erase, _key(request, user_id), opt_out=True)


@router.delete("/users/{user_id:id}/opt-out", status_code=204)
async def end_opt_out(request: Request, user_id: UserId) -> None:
    """Keep this patron's loans again, from now on."""
    await services(request).runtime.write(rights.resume, _key(request, user_id), opt_in=False)


@router.put("/users/{user_id:id}/opt-in", status_code=204)
async def opt_in(request: Request, user_id: UserId) -> None:
    """List a patron. With the `opt_in` setting, only listed patrons are kept."""
    await services(request).runtime.write(rights.resume, _key(request, user_id), opt_in=True)


def _key(request: Request, user_id: str) -> bytes:
    return services(request).runtime.secret.patron_key(user_id)
