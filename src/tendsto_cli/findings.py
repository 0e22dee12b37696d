"""How `status` and `deploy --check` print what they find."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click
import msgspec

if TYPE_CHECKING:
    from tendsto_engine.operations.status import Finding


def report(findings: "Iterable[Finding]", *, as_json: bool = False) -> None:
    """Exits, with 1 if there is a problem."""
    problems = 0
    for finding in findings:
        problems += finding.remedy is not None
        if as_json:
            click.echo(msgspec.json.encode(finding._asdict()))
            continue
        click.echo(f"{'!' if finding.remedy else ' '} {finding.subject:<20}{finding.state}")
        if finding.remedy:
            click.echo(f"{'':<22}{finding.remedy}")
    click.get_current_context().exit(min(problems, 1))
