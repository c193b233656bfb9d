"""The titles that have changed since the catalog was indexed, and the tokens that go with them."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "changed_titles",
        sa.Column("change", sa.Text(), primary_key=True),
        sa.Column("title", sa.Integer(), primary_key=True, autoincrement=False),
    )
    for name in ("logged", "base", "loans"):
        op.add_column("state", sa.Column(name, sa.Text(), nullable=False, server_default=""))
