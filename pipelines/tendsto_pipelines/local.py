"""Run a pipeline on this machine, through kfp.local.

Its steps inherit the environment of whatever runs them, and its settings are global. So it gets a
process of its own.
"""

import json
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable

from tendsto.errors import NotFoundError, TendstoError
from tendsto_components.step import MARK
from tendsto_engine import Engine, Settings
from tendsto_pipelines import NAMES

_LAST_LINES = 30


def run_locally(
    name: str, settings: Settings, say: Callable[[str], object] = print, **parameters: object
) -> None:
    """Steps get these settings and none of the caller's. `say` gets each line that they report."""
    if name not in NAMES:
        raise NotFoundError(f"pipeline: {name!r} is not one of {', '.join(NAMES)}")
    environment = settings.environment() | {"PYTHONUNBUFFERED": "1", "PYTHONSAFEPATH": "1"}
    log: deque[str] = deque(maxlen=_LAST_LINES)
    explained = False
    with (
        Engine(settings),  # Reports wrong settings once, and keeps the home between the steps.
        tempfile.TemporaryDirectory(prefix="tendsto-run-") as scratch,
        subprocess.Popen(
            [sys.executable, "-m", "tendsto_pipelines.runner", name, json.dumps(parameters)],
            env=environment | {"TMPDIR": scratch},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as runner,
    ):
        for line in runner.stdout or ():
            log.append(line)
            if line.lstrip().startswith(MARK):
                say(said := line.strip().removeprefix(MARK))
                explained |= said.startswith("error:")
    if runner.returncode:
        tail = "" if explained else f". The end of its log:\n{''.join(log)}"
        raise TendstoError(f"the {name} pipeline failed{tail}")
