"""`tendsto restore`."""

from pathlib import Path

import click


@click.command("restore")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the records that the home has now.")
def command(folder: Path, replace: bool) -> None:
    """Fill the home from a backup. Whoever was erased since stays erased.

    It is refused while a server, a pipeline or another command is using the home.
    """
    from tendsto_engine import Settings
    from tendsto_engine.operations.backups import restore

    restore(Settings.from_environment(), folder, replace=replace)
    click.echo("Restored. Features are made again at each person's next request.", err=True)
