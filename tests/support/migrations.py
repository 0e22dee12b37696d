"""Records of an earlier format, to be migrated."""

from contextlib import closing, contextmanager

import sqlalchemy as sa
from alembic import command, config

from tendsto.records.database import Database


@contextmanager
def at_format(url, version):
    """A transaction on new records of that format, and their tables."""
    with closing(Database(url)) as records, records.writing() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", "tendsto.records:migrations")
        command.upgrade(alembic, f"{version:04}")
        (tables := sa.MetaData()).reflect(connection)
        yield connection, tables
