"""`tendsto status`."""

import click
import msgspec


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each check.")
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Check the stores, models, runs and drift. Exits with 1 if something needs you."""
    from tendsto_engine import Settings
    from tendsto_engine.operations.status import status

    problems = 0
    for finding in status(Settings.from_environment()):
        problems += finding.remedy is not None
        if as_json:
            click.echo(msgspec.json.encode(finding._asdict()))
            continue
        click.echo(f"{'!' if finding.remedy else ' '} {finding.subject:<20}{finding.state}")
        if finding.remedy:
            click.echo(f"{'':<22}{finding.remedy}")
    context.exit(min(problems, 1))
