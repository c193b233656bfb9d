"""What a sync keeps: where copies are, holds, and how the library's system knows its records."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("state", sa.Column("pulse", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("state", sa.Column("shelves_at", sa.BigInteger()))
    op.add_column("copies", sa.Column("current_branch", sa.Text()))
    op.add_column("copies", sa.Column("posted_at", sa.BigInteger()))
    op.add_column("patrons", sa.Column("branch", sa.Text()))
    op.add_column("patrons", sa.Column("digest", sa.Text()))
    op.add_column("loans", sa.Column("source_id", sa.BigInteger()))
    op.create_table(
        "shelf_changes",
        sa.Column("title", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("pulse", sa.BigInteger(), index=True),
    )
    op.create_table(
        "holds",
        sa.Column("patron", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("title", sa.Integer(), primary_key=True, autoincrement=False),
    )
    op.create_table(
        "harvested",
        sa.Column("identifier", sa.Text(), primary_key=True),
        sa.Column("title_id", sa.Text(), nullable=False, index=True),
    )
