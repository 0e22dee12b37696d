"""The chance with which each card was shown, trials of model versions, and what people like."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("shown", sa.Column("propensities", sa.LargeBinary))
    op.add_column("shown", sa.Column("offered", sa.LargeBinary))
    op.create_table(
        "trials",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("champion", sa.Text, nullable=False),
        sa.Column("share", sa.Double, nullable=False),
        sa.Column("began_at", sa.BigInteger, nullable=False),
        sa.Column("ends_at", sa.BigInteger, nullable=False),
        sa.Column("look_at", sa.BigInteger, nullable=False),
        sa.Column("report", sa.Text),
    )
    owner = sa.ForeignKey("people.id", ondelete="CASCADE")
    op.create_table(
        "trial_visits",
        sa.Column("person", sa.Integer, owner, primary_key=True),
        sa.Column("trial", sa.Integer, primary_key=True),
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("model_version", sa.Text, nullable=False),
    )
    op.create_table(
        "likes",
        sa.Column("day", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("groups", sa.Text, nullable=False),
    )
