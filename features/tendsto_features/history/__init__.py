"""The history of the features: what changed, week by week, in Parquet files or PostgreSQL."""
