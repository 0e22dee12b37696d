"""`tendsto backup`."""

from pathlib import Path

import click


@click.command("backup")
@click.argument("folder", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the home's records and models to a new folder. The server may keep running."""
    from tendsto_engine import Settings
    from tendsto_engine.operations.backups import back_up

    back_up(Settings.from_environment(), folder)
    click.echo(f"Wrote {folder}. It holds health data, and is not encrypted.", err=True)
