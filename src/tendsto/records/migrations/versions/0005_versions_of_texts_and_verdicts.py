"""A version for each text, and a time for each answer to a case."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("texts", sa.Column("version", sa.BigInteger, nullable=False, server_default="1"))
    op.add_column("cases", sa.Column("answered_at", sa.BigInteger))
