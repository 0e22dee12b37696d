"""Shards' sums for the population model, and the checks of its early signs."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "tallies",
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("shards", sa.Integer, primary_key=True),
        sa.Column("shard", sa.Integer, primary_key=True),
        sa.Column("about", sa.Text, nullable=False),
        sa.Column("sums", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "sign_checks",
        sa.Column("day", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("retrained", sa.Boolean, nullable=False),
    )
