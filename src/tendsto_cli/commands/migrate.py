"""`tendsto migrate`."""

import click


@click.command("migrate")
@click.option(
    "--convert",
    multiple=True,
    metavar="MEASURE",
    help="Convert its stored numbers to the catalogue's unit.",
)
@click.option(
    "--relabel",
    multiple=True,
    metavar="MEASURE",
    help="Its stored numbers are in the catalogue's unit already.",
)
def command(convert: tuple[str, ...], relabel: tuple[str, ...]) -> None:
    """Create or upgrade the records and the feature store.

    Every command that opens them does this too. On a cluster, it runs before a new version starts.
    """
    from tendsto.records import FORMAT_VERSION
    from tendsto_engine import Engine, Settings
    from tendsto_engine.operations.conversion import change_units

    if convert or relabel:
        change_units(Settings.from_environment(), convert, relabel)
    with Engine() as engine:
        engine.check()
    click.echo(f"The records have format {FORMAT_VERSION}, and the feature store answers.")
