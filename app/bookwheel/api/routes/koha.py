"""The route by which Koha's plugin connects."""

from fastapi import Request
from pydantic import BaseModel, Field

from bookwheel.api.routing import caller, router_for, services
from bookwheel.errors import ConflictError
from bookwheel.store.pairing import Pairing, save_pairing

router = router_for("catalog", tag="Titles and loans")


class Paired(BaseModel):
    """What the plugin needs to know."""

    source_url: str = Field(description="Where `bookwheel sync` will look for Koha")
    token_minutes: int


# Not in the reference, where anyone could read the secrets of an example that was tried.
@router.put("/koha", include_in_schema=False)
async def pair_with_koha(request: Request, pairing: Pairing) -> Paired:
    """Called by Koha's plugin when its settings are saved. Revoking the key undoes it."""
    runtime = services(request).runtime
    settings = runtime.settings
    if settings.source != "koha":
        raise ConflictError(
            "Bookwheel is not set up for Koha. Give it BOOKWHEEL_SOURCE=koha and the address of "
            "the OPAC as BOOKWHEEL_SOURCE_URL, and restart it."
        )
    await runtime.write(save_pairing, pairing, caller(request).key_hash)
    return Paired(source_url=settings.source_address, token_minutes=settings.token_minutes)
