"""The unit of each stored measure, and the stage on which an ingest waits."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# People who were mined with this recipe show that 0.1.0 ran with its own catalogue alone.
_PLAIN_RECIPE = 837_949_788
_PLAIN_UNITS = {
    ("steps", "number"): "steps",
    ("km", "number"): "distance",
    ("minutes", "duration"): "active_minutes sedentary_minutes sleep_duration sleep_latency",
    ("kcal", "number"): "calories_burned calorie_intake",
    ("g", "number"): "protein carbohydrate fat",
    ("bpm", "number"): "resting_heart_rate",
    ("ms", "number"): "hrv",
    ("clock", "clock"): "bedtime wake_time",
    ("kg", "number"): "weight",
    ("points", "number"): "mood",
    ("lux", "number"): "ambient_light",
    ("°C", "number"): "ambient_temperature",
    ("dB", "number"): "ambient_sound",
}


def upgrade() -> None:
    op.create_table(
        "ingests",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("state", sa.Text, nullable=False),
    )
    op.create_table(
        "staged",
        sa.Column("ingest", sa.BigInteger, primary_key=True),
        sa.Column("turn", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True, index=True),
        sa.Column("changes", sa.LargeBinary, nullable=False),
    )
    units = op.create_table(
        "units",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("unit", sa.Text),
        sa.Column("style", sa.Text),
    )
    scalars = op.get_bind().scalars
    recipes = set(scalars(sa.text("SELECT DISTINCT recipe FROM people WHERE recipe != 0")))
    plain = {name: unit for unit, names in _PLAIN_UNITS.items() for name in names.split()}
    known = plain if recipes == {_PLAIN_RECIPE} else {}
    for name in scalars(sa.text("SELECT DISTINCT name FROM series")).all():
        if not name.startswith("event:"):
            unit, style = known.get(name, (None, None))
            op.bulk_insert(units, [{"name": name, "unit": unit, "style": style}])
