import pytest
import yaml

from tendsto_pipelines import NAMES
from tendsto_pipelines.cluster import Cluster
from tendsto_pipelines.compile import compile_pipeline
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


@pytest.mark.parametrize("name", NAMES)
def test_the_committed_yaml_is_current(name, tmp_path):
    fresh = compile_pipeline(name, Cluster(), tmp_path).read_text()
    remedy = "run: python -m tendsto_pipelines.compile pipelines/compiled"
    assert fresh == (COMPILED / f"{name}.yaml").read_text(), remedy


@pytest.mark.parametrize("name", NAMES)
def test_every_step_is_fit_for_a_cluster(name):
    text = (COMPILED / f"{name}.yaml").read_text()
    assert "pip install" not in text
    for task, component, container, pod in steps_of(COMPILED / f"{name}.yaml").values():
        assert not task["cachingOptions"].get("enableCache")
        assert task["retryPolicy"]["maxRetryCount"] == 2
        assert "artifacts" not in component.get("outputDefinitions", {})
        assert {"resourceCpuRequest", "resourceMemoryLimit"} <= container["resources"].keys()
        assert "--disable_artifact_previews" in container["args"]
        assert "env" not in container  # kfp.local would lay it over the real settings.
        assert pod["secretAsEnv"][0]["secretName"] == "tendsto-stores"
        assert pod["pvcMount"][0]["constant"] == "tendsto-shared"


@pytest.mark.parametrize(
    ("name", "training"),
    [
        ("daily", {"train-heads"}),
        ("train", {"train-model", "train-model-2", "train-model-3"}),
        ("monitor", {"retrain"}),
    ],
)
def test_steps_that_ask_for_a_gpu_insist_on_it(name, training, tmp_path):
    for gpu in (True, False):
        file = compile_pipeline(name, Cluster(gpu=gpu, image="cpu", gpu_image="gpu"), tmp_path)
        for step, (task, _, container, pod) in steps_of(file).items():
            device = task.get("inputs", {}).get("parameters", {}).get("device")
            assert {
                container["image"] == "gpu",
                container["resources"].get("accelerator", {}).get("resourceCount") == "1",
                "nodeSelector" in pod,
                "tolerations" in pod,
                device == {"runtimeValue": {"constant": "cuda"}},
            } == {gpu and step in training}


def test_the_shapes_of_the_graphs():
    daily, train, monitor = (
        next(yaml.safe_load_all((COMPILED / f"{name}.yaml").read_text())) for name in NAMES
    )
    loops = {name for name, it in daily["root"]["dag"]["tasks"].items() if "iteratorPolicy" in it}
    assert len(loops) == 2
    assert set(daily["root"]["dag"]["tasks"]["tidy"]["dependentTasks"]) == loops
    # Older backends cannot collect a loop's outputs.
    assert not any("dag" in it and "outputDefinitions" in it for it in daily["components"].values())
    assert train["root"]["dag"]["tasks"]["train-model-2"]["dependentTasks"] == ["train-model"]
    [branch] = [it for it in monitor["root"]["dag"]["tasks"].values() if "triggerPolicy" in it]
    assert "!= 'no'" in branch["triggerPolicy"]["condition"].replace('"', "'")
