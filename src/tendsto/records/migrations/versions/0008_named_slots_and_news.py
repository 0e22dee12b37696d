"""Slots by name, what each person has been told, and the news of their findings."""

import msgspec
import sqlalchemy as sa
from alembic import op

from tendsto.catalog.state import LAYOUT_1

revision = "0008"
down_revision = "0007"

_ROWS_AT_ONCE = 2000


def _owner(*, primary_key: bool = True) -> sa.Column[int]:
    owner = sa.ForeignKey("people.id", ondelete="CASCADE")
    return sa.Column("person", sa.Integer, owner, primary_key=primary_key, nullable=False)


def upgrade() -> None:
    _name_slots("feedback", ["person", "number"], "item")
    _name_slots("shown", ["person", "day", "digest"], "items")
    op.add_column("shown", sa.Column("told", sa.LargeBinary))
    op.add_column("people", sa.Column("due_at", sa.BigInteger))
    op.create_table(
        "told",
        _owner(),
        sa.Column("news", sa.BigInteger, primary_key=True),
        sa.Column("day", sa.Integer, nullable=False),
    )
    op.create_table(
        "statuses",
        _owner(),
        sa.Column("insight_id", sa.Text, primary_key=True),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
    )
    op.create_table(
        "news",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _owner(primary_key=False),
        sa.Column("insight_id", sa.Text, nullable=False),
        sa.Column("change", sa.Text, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("noted_at", sa.BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_news_person", "news", ["person"])


def _name_slots(name: str, keys: list[str], column: str) -> None:
    """A few rows at a time, so that memory does not grow with the log."""
    table = sa.table(name, *map(sa.column, keys), sa.column(column, sa.LargeBinary))
    key, connection = [table.c[it] for it in keys], op.get_bind()
    query = sa.select(table).order_by(*key).limit(_ROWS_AT_ONCE)
    update = table.update().where(*(it == sa.bindparam(f"at_{it.name}") for it in key))
    rows = connection.execute(query).all()
    while rows:
        changed = [
            {f"at_{it}": row._mapping[it] for it in keys} | {column: _named(row[-1])}
            for row in rows
        ]
        connection.execute(update, changed)
        rows = connection.execute(query.where(sa.tuple_(*key) > tuple(rows[-1][:-1]))).all()


def _named(packed: bytes) -> bytes:
    stored = msgspec.msgpack.decode(packed)
    for item in stored if isinstance(stored, list) else [stored]:
        item["slots"], item["layout"] = [LAYOUT_1[slot] for slot in item["slots"]], 1
    return msgspec.msgpack.encode(stored)
