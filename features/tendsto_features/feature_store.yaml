# The stores of one machine. tendsto writes this file into $TENDSTO_HOME/features, with Redis and
# PostgreSQL in their place if its settings name them, and the plain Feast SDK opens that folder.
project: tendsto
provider: local
registry: registry.pb
entity_key_serialization_version: 3
online_store:
  type: tendsto_features.sdk.SqliteOnlineStore
  path: online.sqlite
offline_store:
  type: duckdb
