"""Runs a pod's containers as processes here, with the arguments and environment of the manifest.

Only places are translated: a mount becomes a folder, a port a free port, a Service a loopback
address. Whatever else a container needs, the manifest must give it.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

from tests.infra.manifests import of_kind, pods_of
from tests.support.processes import Process, free_port, listening

_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def torchserve_environment(folder):
    """Keeps TorchServe's other ports and its files apart from any other's, and Java frugal."""
    return {
        "TS_MANAGEMENT_ADDRESS": f"http://127.0.0.1:{free_port()}",
        "TS_METRICS_ADDRESS": f"http://127.0.0.1:{free_port()}",
        "TS_GRPC_INFERENCE_PORT": str(free_port()),
        "TS_GRPC_MANAGEMENT_PORT": str(free_port()),
        "TMPDIR": str(folder),
        "TEMP": str(folder),
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }


class Container(Process):
    """Ready when the probes of its manifest say so."""

    def __init__(self, spec, ports, command, **options):
        self.spec, self.ports = spec, ports
        super().__init__(command, next(iter(ports.values()), None), **options)

    def ready(self):
        time.sleep(0.5)
        probes = [it for key, it in self.spec.items() if key.endswith("Probe")]
        return all(map(self._passes, probes))

    def _passes(self, probe):
        if "tcpSocket" in probe:
            return listening(self.ports[probe["tcpSocket"]["port"]])
        port, path = probe["httpGet"]["port"], probe["httpGet"]["path"]
        return listening(self.ports[port]) and self.request("GET", path, port=port).is_success

    def request(self, method, path, *, port=None, **options):
        url = f"http://127.0.0.1:{self.ports[port] if port else self.port}{path}"
        return httpx.request(method, url, timeout=240, trust_env=False, verify=False, **options)

    def run(self):
        """For a container that ends by itself. Returns what it printed."""
        done = subprocess.run(self.command, capture_output=True, text=True, **self.options)
        assert done.returncode == 0, done.stderr
        return done.stdout


class Node:
    def __init__(self, objects, folders):
        self.pods, self._objects, self._folders = pods_of(objects), objects, folders
        self._claims = folders.mktemp("claims")
        self.addresses = {}

    def publish(self, name, ports):
        """Let the Service of this name lead to a running pod, if it selects that pod."""
        service = of_kind(self._objects, "Service")[name]["spec"]
        assert service["selector"].items() <= self.pods[name]["metadata"]["labels"].items()
        for port in (it["port"] for it in service["ports"]):
            self.addresses[f"{name}:{port}"] = f"127.0.0.1:{ports[port]}"

    def containers(self, name):
        """A new pod's containers, the init containers first."""
        pod, scratch = self.pods[name]["spec"], self._folders.mktemp("pod")
        volumes = {
            it["name"]: self._claims / claim["claimName"]
            if (claim := it.get("persistentVolumeClaim"))
            else scratch / it["name"]
            for it in pod["volumes"]
        }
        specs = [*pod.get("initContainers", []), *pod["containers"]]
        return [self._container(spec, volumes, scratch) for spec in specs]

    def environment(self, spec):
        given = {}
        for source in spec.get("envFrom", []):
            if "secretRef" in source:
                given |= of_kind(self._objects, "Secret")[source["secretRef"]["name"]]["stringData"]
            else:
                given |= of_kind(self._objects, "ConfigMap")[source["configMapRef"]["name"]]["data"]
        return given | {it["name"]: it["value"] for it in spec.get("env", [])}

    def _container(self, spec, volumes, scratch):
        mounts = {
            it["mountPath"]: volumes[it["name"]] / it.get("subPath", "")
            for it in spec.get("volumeMounts", [])
        }
        for folder in mounts.values():
            folder.mkdir(parents=True, exist_ok=True)
        ports = {it["containerPort"]: free_port() for it in spec.get("ports", [])}
        given = self.environment(spec)
        places = self.addresses | mounts | ports | {f"$({key})": it for key, it in given.items()}
        # Only tendsto's server, which checks tokens, gets to listen beyond loopback.
        if spec["args"][:2] != ["tendsto", "serve"]:
            places["0.0.0.0"] = "127.0.0.1"
        swaps = {str(old): str(new) for old, new in places.items()}
        pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, swaps))})(?!\w)")

        def translate(text):
            # The root file system is read-only, so any path must lie in a mount.
            path = re.search(r"(?:^|=|:///)(/[\w/.-]+)", text)
            assert not path or any(map(Path(path[1]).is_relative_to, mounts)), text
            return pattern.sub(lambda found: swaps[found[1]], text)

        tmp = str(mounts.get("/tmp", scratch))
        image = {"PATH": _PATH, "HOME": tmp, "TMPDIR": tmp}
        environment = image | {key: translate(it) for key, it in given.items()}
        return Container(spec, ports, map(translate, spec["args"]), env=environment, cwd=tmp)
