"""One answer for a person, card and day. Of several the last stands, and all are kept as taps."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_REPLACED = """
    SELECT person, number FROM (
        SELECT person, number, max(number) OVER (PARTITION BY person, day, insight_id) AS standing
        FROM feedback
    ) AS votes WHERE number < standing
"""


def upgrade() -> None:
    owner = sa.ForeignKey("people.id", ondelete="CASCADE")
    op.create_table(
        "taps",
        sa.Column("person", sa.Integer, owner, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("insight_id", sa.Text, nullable=False),
        sa.Column("liked", sa.Boolean, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("answered_at", sa.BigInteger),
    )
    columns = "person, id, insight_id, liked, day"
    op.execute(f"INSERT INTO taps ({columns}) SELECT {columns} FROM feedback")
    # These heads have counted every vote. They are made again from the answers that stand.
    op.execute(f"DELETE FROM heads WHERE person IN (SELECT person FROM ({_REPLACED}) AS replaced)")
    op.execute(f"DELETE FROM feedback WHERE (person, number) IN ({_REPLACED})")
    op.create_index("ix_feedback_card", "feedback", ["person", "day", "insight_id"], unique=True)
    op.add_column("people", sa.Column("amended", sa.Integer, nullable=False, server_default="0"))
