"""The process that `run_locally` starts. Its arguments are a pipeline and its parameters."""

import json
import sys
import tempfile

from kfp import local

from tendsto_pipelines.cluster import ThisMachine
from tendsto_pipelines.definitions import build

if __name__ == "__main__":
    pipeline = build(sys.argv[1], ThisMachine())
    local.init(local.SubprocessRunner(use_venv=False), pipeline_root=tempfile.mkdtemp())
    pipeline(**json.loads(sys.argv[2]))
