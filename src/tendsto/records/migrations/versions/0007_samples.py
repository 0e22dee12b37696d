"""Timed samples, and the days that they have settled."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _owner() -> sa.Column[int]:
    owner = sa.ForeignKey("people.id", ondelete="CASCADE")
    return sa.Column("person", sa.Integer, owner, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "samples",
        _owner(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.Text),
        sa.Column("start_at", sa.BigInteger),
        sa.Column("end_at", sa.BigInteger),
        sa.Column("start_offset", sa.Integer),
        sa.Column("end_offset", sa.Integer),
        sa.Column("number", sa.Double),
        *(sa.Column(it, sa.Text) for it in ("unit", "word", "source", "device", "zone", "home")),
        sa.Column("received_at", sa.BigInteger, nullable=False),
    )
    op.create_index("ix_samples_start", "samples", ["person", "start_at"])
    op.create_table(
        "sampling",
        _owner(),
        sa.Column("edition", sa.BigInteger, nullable=False),
        sa.Column("home", sa.Text, nullable=False),
        sa.Column("first_day", sa.Integer),
        sa.Column("last_day", sa.Integer),
    )
