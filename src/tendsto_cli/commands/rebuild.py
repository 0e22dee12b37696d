"""`tendsto rebuild`."""

import click


@click.command("rebuild")
def command() -> None:
    """Make everyone's features again from the records, after the feature store was lost."""
    from tendsto_engine import Engine
    from tendsto_engine.operations.backups import rebuild_features

    with Engine() as engine:
        done = rebuild_features(engine)
    click.echo(f"People whose features were made again: {done.people:,}")
    for number, error in done.failures.items():
        click.echo(f"The person with the records number {number} failed: {error}", err=True)
