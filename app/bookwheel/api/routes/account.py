"""Routes by which patrons see and correct what is held, with a token made for that."""

from typing import Annotated

from fastapi import Request
from pydantic import AfterValidator, BaseModel, Field

from bookwheel.api.routes.choices import Code
from bookwheel.api.routes.picks import Picks
from bookwheel.api.routing import TitleId, caller, router_for, services
from bookwheel.ingest.clean import fields
from bookwheel.service import account, records
from bookwheel.service.picks import Picker
from bookwheel.store.patrons import rights
from bookwheel.store.patrons.preferences import change_preferences

router = router_for("account", tag="A patron's account")


def _known(read: str | None) -> str:
    if not read:
        raise ValueError("give one of those that the account offers")
    return read


class Wishes(BaseModel, extra="forbid"):
    """What a patron's rows keep to. With none, their loans decide."""

    languages: list[Annotated[Code, AfterValidator(lambda text: _known(fields.language(text)))]] = (
        Field([], max_length=50, examples=[["en", "es"]])
    )
    mediums: list[Annotated[Code, AfterValidator(lambda text: _known(fields.medium(text)))]] = (
        Field([], max_length=50, examples=[["audiobook"]])
    )


@router.get("/account")
async def read_account(request: Request) -> account.Account:
    """The loans that are used, "not interested" marks, picks, languages and formats."""
    return await services(request).runtime.read(
        account.read_account, caller(request).snapshot.catalog, _key(request)
    )


@router.get("/account/data")
async def download_account(request: Request) -> rights.PatronData:
    """All that is held on the patron."""
    return await services(request).runtime.read(rights.export, _key(request))


@router.delete("/account", status_code=204)
async def erase_account(request: Request) -> None:
    """Erase all of it. Later loans start a fresh history."""
    await services(request).runtime.erase(rights.erase, _key(request))


@router.delete("/account/loans/{title_id:id}", status_code=204)
async def take_out_loan(request: Request, title_id: TitleId) -> None:
    """Erase the loans of one title."""
    await services(request).runtime.erase(records.forget_loan, _key(request), title_id)


@router.delete("/account/not-interested/{title_id:id}", status_code=204)
async def undo_dismissal(request: Request, title_id: TitleId) -> None:
    """Let a work be suggested again."""
    asked = (caller(request).snapshot.catalog, _key(request), title_id)
    await services(request).runtime.write(account.undo_dismissal, *asked)


@router.put("/account/preferences", status_code=204)
async def set_preferences(request: Request, wishes: Wishes) -> None:
    """Replace the languages and formats."""
    await services(request).runtime.write(change_preferences, _key(request), **dict(wishes))


@router.put("/account/picks", status_code=204)
async def keep_picks(request: Request, picks: Picks) -> None:
    """Replace the picks. A young reader's must be of their own audience."""
    (runtime, access, _), key = services(request), _key(request)
    audience = caller(request).audience or await access.young_audience(key)
    picker = Picker(caller(request).snapshot.context, audience)
    await runtime.write(account.keep_picks, picker, key, picks.titles, picks.genres)


@router.put("/account/opt-out", status_code=204)
async def turn_off(request: Request) -> None:
    """Erase, and keep nothing from now on."""
    await services(request).runtime.erase(rights.erase, _key(request), opt_out=True)


@router.delete("/account/opt-out", status_code=204)
async def turn_on(request: Request) -> None:
    """Keep loans from now on. Under the `opt_in` setting, this is the patron's consent."""
    runtime = services(request).runtime
    await runtime.write(rights.resume, _key(request), opt_in=runtime.database.policy.opt_in)


def _key(request: Request) -> bytes:
    key = caller(request).patron_key
    assert key, "every token names a patron"
    return key
