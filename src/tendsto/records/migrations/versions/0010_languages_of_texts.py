"""A language for each text. Those stored before were given to readers of English."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("texts", sa.Column("language", sa.Text, nullable=False, server_default="en"))
