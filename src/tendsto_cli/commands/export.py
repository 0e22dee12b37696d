"""`tendsto export`."""

from pathlib import Path

import click


@click.group("export")
def command() -> None:
    """Write a model in another server's format."""


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def torchserve(folder: Path) -> None:
    """Write the significance champion as a .mar, with a configuration for TorchServe.

    \b
    Examples:
      tendsto export torchserve out
      TENDSTO_PINS=significance=2 tendsto export torchserve out
    """
    from tendsto.catalog import load_catalog
    from tendsto.errors import UnavailableError
    from tendsto_engine import Settings
    from tendsto_engine.home import using
    from tendsto_engine.lifecycle.models import Models
    from tendsto_serving.torchserve.export import export

    settings = Settings.from_environment()
    click.get_current_context().with_resource(using(settings))
    models = Models(settings, load_catalog(settings.catalog))
    model, version = models.significance
    if models.stale:
        raise UnavailableError("the champion cannot be had, and nothing was exported")
    click.echo(export(model, version, folder))
    click.echo(f"It holds version {version}.", err=True)
