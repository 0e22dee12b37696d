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

    def run(self, *command, status=0, **environment):
        """Its own command to its end or, like `kubectl exec`, another. Returns what it printed."""
        command = [*self.command[: -len(self.spec["args"])], *command] if command else self.command
        options = self.options | {"env": self.options["env"] | environment}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout


class Node:
    """A container whose image is among `images` runs inside it, with its volumes mounted."""

    def __init__(self, objects, folders, images):
        self.pods, self._objects, self._folders = pods_of(objects), objects, folders
        self.claims, self._images = folders.mktemp("claims"), images
        self.secrets = {name: it["stringData"] for name, it in of_kind(objects, "Secret").items()}
        self.addresses, self.running = {}, {}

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
            it["name"]: self.claims / claim["claimName"]
            if (claim := it.get("persistentVolumeClaim"))
            else scratch / it["name"]
            for it in pod["volumes"]
        }
        for volume in (it for it in pod["volumes"] if "configMap" in it):
            files = of_kind(self._objects, "ConfigMap")[volume["configMap"]["name"]]["data"]
            (folder := volumes[volume["name"]]).mkdir()
            for file, text in files.items():
                (folder / file).write_text(text)
        specs = [*pod.get("initContainers", []), *pod["containers"]]
        return [self._container(spec, volumes, scratch) for spec in specs]

    def environment(self, spec):
        given = {}
        for source in spec.get("envFrom", []):
            if "secretRef" in source:
                given |= self.secrets[source["secretRef"]["name"]]
            else:
                given |= of_kind(self._objects, "ConfigMap")[source["configMapRef"]["name"]]["data"]
        return given | {it["name"]: _expand(it["value"], given) for it in spec.get("env", [])}

    def _container(self, spec, volumes, scratch):
        mounts = {
            it["mountPath"]: volumes[it["name"]] / it.get("subPath", "")
            for it in spec.get("volumeMounts", [])
        }
        for folder in mounts.values():
            folder.mkdir(parents=True, exist_ok=True)
        ports = {it["containerPort"]: free_port() for it in spec.get("ports", [])}
        given = self.environment(spec)
        image = self._images.get(spec["image"])
        places = self.addresses | ports | ({} if image else mounts)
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
        command = [translate(_expand(it, given)) for it in spec["args"]]
        own = {"PATH": _PATH, "HOME": tmp, "TMPDIR": tmp, "PYTHONPATH": os.getenv("PYTHONPATH", "")}
        if image:
            own, command = image.environment, [*image.entered(mounts), *command]
        environment = own | {key: translate(it) for key, it in given.items()}
        return Container(spec, ports, command, env=environment, cwd=tmp)


def _expand(text, variables):
    return re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], text)
