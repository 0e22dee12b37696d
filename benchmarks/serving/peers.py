"""Stock KServe servers: `python -m benchmarks.serving.peers PORT`, or `... PORT FOLDER CARDS`."""

import logging
import sys
from datetime import UTC, datetime
from pathlib import Path

import kserve
import numpy as np
from kserve.protocol.dataplane import DataPlane
from kserve.protocol.model_repository_extension import ModelRepositoryExtension
from kserve.protocol.rest.server import RESTServer

PLAIN_PEOPLE = 50  # Fewer than ours, which only helps it: its store and heads fit in any cache.
SIZES = {"state": 220, "a": 100, "b": 100}


class NoOp(kserve.Model):
    async def predict(self, payload, headers=None):
        return {"predictions": [0]}


class Plain(kserve.Model):
    """A Feast row for each insight, and the paper's head as a PyTorch module for each person."""

    def __init__(self, name, folder, cards):
        import torch

        super().__init__(name)
        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        self.torch, self.cards, linear = torch, cards, torch.nn.Linear
        self.store = self._fill(folder)
        self.base = torch.nn.Sequential(linear(200, 100), torch.nn.ReLU(), linear(100, 100))
        self.heads = {
            f"person-{n + 1}": (linear(220, 100), linear(200, 100), linear(100, 1))
            for n in range(PLAIN_PEOPLE)
        }

    def _fill(self, folder):
        import feast
        import pandas as pd
        from feast.types import Array, Float32, String

        config = feast.RepoConfig(
            project="plain",
            provider="local",
            registry=str(folder / "registry.pb"),
            online_store={"type": "sqlite", "path": str(folder / "online.sqlite")},
            entity_key_serialization_version=3,
        )
        store = feast.FeatureStore(str(folder), config=config)
        key = feast.Entity(name="key", value_type=feast.ValueType.STRING)
        schema = [feast.Field(name=name, dtype=Array(Float32)) for name in SIZES]
        schema.append(feast.Field(name="key", dtype=String))
        keys = [f"person-{n + 1}:{k}" for n in range(PLAIN_PEOPLE) for k in range(self.cards)]
        rng = np.random.default_rng(0)
        arrays = {name: list(rng.random((len(keys), size), "f")) for name, size in SIZES.items()}
        rows = pd.DataFrame({"key": keys, "at": datetime.now(UTC), **arrays})
        rows[:1].to_parquet(folder / "source.parquet")
        source = feast.FileSource(path=str(folder / "source.parquet"), timestamp_field="at")
        store.apply(
            [key, feast.FeatureView(name="insight", entities=[key], schema=schema, source=source)]
        )
        store.write_to_online_store("insight", rows)
        return store

    async def predict(self, payload, headers=None):
        torch, user_id = self.torch, payload["instances"][0]["user_id"]
        keys = [{"key": f"{user_id}:{k}"} for k in range(self.cards)]
        found = self.store.get_online_features([f"insight:{it}" for it in SIZES], keys).to_dict()
        state, a, b = (torch.from_numpy(np.array(found[name], "f")) for name in SIZES)
        f6, f7, out = self.heads[user_id]
        scores = out(f7(torch.cat([self.base(torch.cat([a, b], 1)), f6(state)], 1)).relu())
        return {"predictions": [scores[:, 0].sigmoid().topk(5).indices.tolist()]}


if __name__ == "__main__":
    port, *plain = sys.argv[1:]
    model = Plain("insights", Path(plain[0]), int(plain[1])) if plain else NoOp("insights")
    model.load()
    repository = kserve.ModelRepository()
    repository.update(model)
    extension = ModelRepositoryExtension(repository)
    server = RESTServer("kserve.model_server:app", DataPlane(repository), extension, int(port))
    server.config.host, server.config.access_log = "127.0.0.1", False
    logging.disable(logging.INFO)
    server.run()
