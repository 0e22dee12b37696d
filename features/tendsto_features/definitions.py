"""The entities and feature views."""

from feast import Entity, FeatureView, Field, ValueType
from feast.data_source import DataSource
from feast.types import Array, Bytes, Int32, String

person = Entity(name="person", join_keys=["user_id"], value_type=ValueType.STRING)
insight = Entity(name="insight", join_keys=["insight_id"], value_type=ValueType.STRING)

_USER_ID = Field(name="user_id", dtype=String)
ARRAYS = ("state_vector", "histogram_a", "histogram_b")
_ARRAY_FIELDS = [Field(name=name, dtype=Array(Int32)) for name in ARRAYS]

feed_row = FeatureView(
    name="feed_row",
    description="One packed row a person, for the request path.",
    entities=[person],
    schema=[_USER_ID, Field(name="packed", dtype=Bytes)],
)

person_insights = FeatureView(
    name="person_insights",
    description=(
        "A person's present insights and descriptions. Each array holds 220 slots or 100 bins "
        "for the first id, then for the second, and so on."
    ),
    entities=[person],
    schema=[_USER_ID, Field(name="insight_ids", dtype=Array(String)), *_ARRAY_FIELDS],
)


def insight_history(source: DataSource) -> FeatureView:
    return FeatureView(
        name="insight_history",
        description="Each insight's features at each time that they changed.",
        entities=[person, insight],
        schema=[_USER_ID, Field(name="insight_id", dtype=String), *_ARRAY_FIELDS],
        source=source,
        online=False,
    )
