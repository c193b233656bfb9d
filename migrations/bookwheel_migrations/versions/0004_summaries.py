"""What a record says about its book, and where a copy is."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("summary", "call_number", "publisher"):
        op.add_column("titles", sa.Column(name, sa.Text()))
    op.add_column("copies", sa.Column("call_number", sa.Text()))
    op.add_column("copies", sa.Column("out", sa.Boolean()))
