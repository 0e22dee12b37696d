"""The report: one file that needs no network and runs no script."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import jinja2

from tendsto.errors import InputError
from tendsto.language import Language
from tendsto.report.charts import WIDTH
from tendsto.report.panels import Panel

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["width"] = WIDTH


@dataclass(frozen=True)
class Section:
    """One person's part of a report."""

    user_id: str
    as_of: date
    note: str | None
    panels: list[Panel]


def render(template: str, language: Language, **values: object) -> str:
    """One of the parts in `templates/`. Every value is escaped."""
    return _TEMPLATES.get_template(template).render(values, language=language)


def write_report(path: Path, language: Language, title: str, sections: Iterable[Section]) -> None:
    """Write the page whole or not at all, readable by its owner alone."""
    pieces = _TEMPLATES.get_template("report.html").generate(
        language=language, title=title, sections=sections
    )
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, "report.html")
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.writelines(pieces)
            draft.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {os.strerror(error.errno or 0)}") from None
