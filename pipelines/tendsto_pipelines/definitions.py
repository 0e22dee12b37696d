"""`daily`, `train` and `monitor`."""

from collections.abc import Callable
from typing import Any

from kfp import dsl

from tendsto.registry import KINDS
from tendsto_components.daily import mine, plan_heads, plan_mining, tidy, train_heads
from tendsto_components.monitor import check_drift, retrain
from tendsto_components.train import finish_training, train_model
from tendsto_pipelines.cluster import SHARD, SMALL, TRAINING, Cluster

_MODELS = list(KINDS)
_Definition = Callable[..., None]


def _daily(cluster: Cluster) -> _Definition:
    def daily(people_per_shard: int = 10_000) -> None:
        """Mine the people whose data has changed, train the heads that are behind, and tidy."""
        shards = cluster.place(plan_mining(people_per_shard=people_per_shard), SMALL)
        with dsl.ParallelFor(shards.output, parallelism=cluster.parallelism) as shard:
            mined = cluster.place(mine(shard=shard), SHARD)
        shards = cluster.place(plan_heads(people_per_shard=people_per_shard), SMALL)
        with dsl.ParallelFor(shards.output, parallelism=cluster.parallelism) as shard:
            task = train_heads(shard=shard, device=cluster.device)
            trained = cluster.place(task, TRAINING, trains=True)
        cluster.place(tidy(), SMALL).after(mined, trained)

    return daily


def _train(cluster: Cluster) -> _Definition:
    def train(models: list[str] = _MODELS, preset: str = "full", day: str = "") -> None:
        """Train a challenger of each model, and promote those that beat their champions."""
        tasks = {}
        for name, kind in KINDS.items():
            device = cluster.device if kind.gpu else "auto"
            task = train_model(name=name, wanted=models, preset=preset, day=day, device=device)
            tasks[name] = cluster.place(task, TRAINING, trains=kind.gpu)
            task.set_display_name(f"train {name}")
            if kind.base:
                task.after(tasks[kind.base])
        cluster.place(finish_training(), SMALL).after(*tasks.values())

    return train


def _monitor(cluster: Cluster) -> _Definition:
    def monitor(preset: str = "full", day: str = "") -> None:
        """Look for a change of taste, and retrain the preference model if there is one."""
        changed = cluster.place(check_drift(day=day), SHARD).output
        with dsl.If(changed != "no", "tastes-changed"):
            task = retrain(day=changed, preset=preset, device=cluster.device)
            cluster.place(task, TRAINING, trains=True)

    return monitor


def build(name: str, cluster: Cluster) -> Any:
    """A pipeline, to compile or, after `kfp.local.init`, to call."""
    definition = {"daily": _daily, "train": _train, "monitor": _monitor}[name](cluster)
    # A preview would copy rows of any dataset that a later step puts out.
    config = dsl.PipelineConfig(artifact_previews=False)
    return dsl.pipeline(definition, name=f"tendsto-{name}", pipeline_config=config)
