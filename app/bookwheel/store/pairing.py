"""The secrets that Koha's plugin has shared, kept encrypted."""

from base64 import b64decode, b64encode

from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bookwheel.secret import Secret
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import change_document, read_document
from bookwheel.store.keys import read_keys


class Pairing(BaseModel, frozen=True):
    """What the plugin and Bookwheel know each other by."""

    feed_secret: str = Field(pattern=r"^[0-9a-f]{64}$", description="Opens the plugin's feed")
    token_secret: str = Field(pattern=r"^[0-9a-f]{64}$", description="Signs patrons' tokens")


class _Sealed(BaseModel):
    key_hash: str = ""
    pairing: str = ""


def save_pairing(database: Database, pairing: Pairing, key_hash: bytes) -> None:
    """It replaces an earlier one, and lasts as long as the key that sent it."""
    sealed = _cipher(database.secret).encrypt(pairing.model_dump_json().encode(), None)
    document = _Sealed(key_hash=key_hash.hex(), pairing=b64encode(sealed).decode())
    with database.write() as connection:
        change_document(database, connection, "pairing", _Sealed, lambda _: document)


def read_pairing(connection: Connection, secret: Secret) -> Pairing | None:
    """None if there has been none, or its key is revoked."""
    sealed = read_document(connection, "pairing", _Sealed)
    if not any(key.hash.hex() == sealed.key_hash for key in read_keys(connection)):
        return None
    return Pairing.model_validate_json(_cipher(secret).decrypt(b64decode(sealed.pairing), None))


def _cipher(secret: Secret) -> AESSIV:
    return AESSIV(secret.derive("pairing"))
