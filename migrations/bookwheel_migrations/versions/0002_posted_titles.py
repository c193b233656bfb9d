"""When a title last came through the API."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("titles", sa.Column("posted_at", sa.BigInteger(), nullable=True))
