"""`tendsto user`."""

import click
import msgspec


@click.group("user")
def command() -> None:
    """Export or erase a person's data."""


@command.command()
@click.argument("user_id", metavar="ID")
def export(user_id: str) -> None:
    """Print everything that is held on a person, as JSON."""
    from tendsto_engine import Engine
    from tendsto_engine.people import privacy

    with Engine() as engine:
        privacy.check_spelling(engine, user_id)
        click.echo(msgspec.json.encode(privacy.export(engine, user_id)))


@command.command()
@click.argument("user_id", metavar="ID")
def erase(user_id: str) -> None:
    """Remove a person from every store. This cannot be undone, and the id cannot be used again."""
    from tendsto_engine import Engine
    from tendsto_engine.people import privacy

    with Engine() as engine:
        privacy.check_spelling(engine, user_id)
        known = privacy.erase(engine, user_id)
    click.echo("Erased." if known else "Nothing was held under that id. It is refused from now on.")
