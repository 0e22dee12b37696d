"""The steps of a compiled pipeline."""

import yaml

from tests.support.paths import ROOT

COMPILED = ROOT / "pipelines/compiled"


def steps_of(file):
    """Each step's task, component, container and Kubernetes settings, by the task's name."""
    spec, platform = yaml.safe_load_all(file.read_text())
    pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    steps = {}
    for graph in (spec["root"], *spec["components"].values()):
        for name, task in graph.get("dag", {}).get("tasks", {}).items():
            component = spec["components"][task["componentRef"]["name"]]
            if executor := component.get("executorLabel"):
                container = spec["deploymentSpec"]["executors"][executor]["container"]
                steps[name] = task, component, container, pods[executor]
    return steps
