"""`tendsto models`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

if TYPE_CHECKING:
    from tendsto.registry import Registry, Version


@click.group("models")
def command() -> None:
    """List, register, promote and roll back model versions.

    `list` names the models. Running servers take up a new champion within seconds.
    """


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="A line a version, with metrics and lineage.")
def list_(as_json: bool) -> None:
    """Show every version. A star marks each model's champion."""
    for version in _registry().versions():
        click.echo(msgspec.json.encode(version) if as_json else _line(version))


@command.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", "name", required=True, metavar="NAME")
def register(path: Path, name: str) -> None:
    """Check a model folder and store it as a new version, whose number is printed."""
    version = _registry().register(name, path, lineage={"origin": "registered"})
    click.echo(version)
    click.echo(f"To use it: tendsto models promote {name} {version}", err=True)


@command.command()
@click.argument("name")
@click.argument("version", type=click.IntRange(min=1))
def promote(name: str, version: int) -> None:
    """Make a version the champion."""
    _registry().promote(name, str(version))
    click.echo(f"The {name} champion is version {version}.")


@command.command()
@click.argument("name")
def rollback(name: str) -> None:
    """Go back to the champion before this one, and hold automatic promotion."""
    click.echo(f"The {name} champion is version {_registry().roll_back(name)}.")
    click.echo(f"Pipelines promote nothing over it until: tendsto models release {name}", err=True)


@command.command()
@click.argument("name")
def release(name: str) -> None:
    """Let the pipelines promote a model again after a rollback."""
    click.echo("Released." if _registry().release(name) else f"{name} was not on hold.")


def _registry() -> "Registry":
    from tendsto.catalog import load_catalog
    from tendsto_engine import Settings
    from tendsto_engine.home import using
    from tendsto_engine.lifecycle.models import Models

    settings = Settings.from_environment()
    click.get_current_context().with_resource(using(settings))
    return Models(settings, load_catalog(settings.catalog)).registry


def _line(it: "Version") -> str:
    from tendsto.registry import KINDS

    headlines = (metric := KINDS[it.model].metric), f"validation_{metric}"
    created = f"{it.created:%Y-%m-%d %H:%M}" if it.created else "shipped"
    notes = [f"{name} {it.metrics[name]:.4f}" for name in headlines if name in it.metrics][:1]
    notes += ["promotion on hold"] * it.held
    star = "*" if it.champion else " "
    return f"{it.model:<12} {it.version:>4} {star} {created:<16}  {', '.join(notes)}".rstrip()
