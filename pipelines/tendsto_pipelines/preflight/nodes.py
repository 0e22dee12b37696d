"""Whether a step can be scheduled, and would find a driver that suits the image."""

from collections.abc import Iterator

from kubernetes.utils import parse_quantity

from tendsto_engine.operations.status import Finding
from tendsto_pipelines.cluster import TRAINING, Cluster, Nodes
from tendsto_pipelines.preflight.kubectl import Kubectl, Object, labels_of, name_of

LEAST_DRIVER = 580
"""For the CUDA 13 that the locked PyTorch brings."""

_DRIVER = "nvidia.com/cuda.driver-version.major"
_FROM_ZERO = "A pool that scales from no nodes cannot be seen from here."


def for_steps(kubectl: Kubectl, cluster: Cluster) -> Iterator[Finding]:
    nodes = kubectl.all("nodes")
    yield _fitting("nodes", nodes, cluster.nodes, "--")[0]
    if not cluster.gpu:
        return
    if not (with_gpus := [it for it in nodes if _has(it, cluster.gpu_resource, "1")]):
        remedy = f"Add such nodes, or give --gpu-resource or --no-gpu. {_FROM_ZERO}"
        yield Finding("gpu nodes", f"none offers {cluster.gpu_resource}", remedy)
        return
    finding, fitting = _fitting("gpu nodes", with_gpus, cluster.gpu_nodes, "--gpu-")
    yield finding
    if fitting:
        yield _driver(fitting)


def _fitting(
    subject: str, nodes: list[Object], wanted: Nodes, option: str
) -> tuple[Finding, list[Object]]:
    def none(state: str, remedy: str) -> tuple[Finding, list[Object]]:
        return Finding(subject, state, f"{remedy} {_FROM_ZERO}"), []

    if not (nodes := [it for it in nodes if wanted.labels.items() <= labels_of(it).items()]):
        return none("none has the labels that were given", f"Correct {option}selector.")
    needs = {"cpu": str(TRAINING.cpus), "memory": TRAINING.memory}
    if not (nodes := [it for it in nodes if all(_has(it, *need) for need in needs.items())]):
        return none(f"none has {TRAINING.cpus} CPUs and {TRAINING.memory}", "Add larger nodes.")
    barred = [_taints(it) - set(wanted.tolerated) for it in nodes]
    if fewest := min(barred, key=len):
        given = " ".join(f"{option}toleration {key}" for key in sorted(fewest))
        return none("each has a taint that steps do not tolerate", f"Give {given}.")
    nodes = [node for node, taints in zip(nodes, barred, strict=True) if not taints]
    return Finding(subject, f"{len(nodes)} can run steps"), nodes


def _driver(nodes: list[Object]) -> Finding:
    versions = {name_of(it): int(found) for it in nodes if (found := labels_of(it).get(_DRIVER))}
    if old := [name for name, version in versions.items() if version < LEAST_DRIVER]:
        remedy = f"Install {LEAST_DRIVER} or later, or give --gpu-selector."
        return Finding("gpu driver", f"{versions[old[0]]} on {old[0]}", remedy)
    if len(versions) < len(nodes):
        return Finding("gpu driver", f"not labelled: see that it is {LEAST_DRIVER} or later")
    return Finding("gpu driver", f"{min(versions.values())}")


def _has(node: Object, resource: str, least: str) -> bool:
    offered = node.get("status", {}).get("allocatable", {}).get(resource, "0")
    return bool(parse_quantity(offered) >= parse_quantity(least))


def _taints(node: Object) -> set[str]:
    return {
        it["key"] for it in node["spec"].get("taints", []) if it["effect"] != "PreferNoSchedule"
    }
