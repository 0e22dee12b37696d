"""People's experiments."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    owner = sa.ForeignKey("people.id", ondelete="CASCADE")
    op.create_table(
        "experiments",
        sa.Column("person", sa.Integer, owner, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("plan", sa.JSON, nullable=False),
    )
