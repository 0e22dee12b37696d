"""Write the pipelines' YAML: `python -m tendsto_pipelines.compile pipelines/compiled`."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kfp.compiler import Compiler

from tendsto_pipelines import NAMES
from tendsto_pipelines.cluster import Cluster
from tendsto_pipelines.definitions import build


def compile_pipeline(name: str, cluster: Cluster, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    # KFP looks up the source of the whole call stack for each setting, and a new thread's is short.
    with ThreadPoolExecutor(1) as thread:
        pipeline = thread.submit(build, name, cluster).result()
    Compiler().compile(pipeline, str(file := folder / f"{name}.yaml"))
    return file


if __name__ == "__main__":
    for each in NAMES:
        print(compile_pipeline(each, Cluster(), Path(sys.argv[1])))
