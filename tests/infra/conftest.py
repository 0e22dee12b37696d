import gzip
import json
import os
import secrets
import subprocess
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.infra.manifests import need
from tests.support.paths import SHARED
from tests.support.processes import Process, free_port, wait_until


class Kubectl:
    """Reaches only the API server that the tests started."""

    def __init__(self, folder, url, token):
        self._options = [f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache"]
        cluster = {"server": url, "certificate-authority": str(folder / "apiserver.crt")}
        config = {
            "clusters": [{"name": "tests", "cluster": cluster}],
            "users": [{"name": "tests", "user": {"token": token}}],
            "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
            "current-context": "tests",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))

    def __call__(self, *arguments, text=None):
        command = ["kubectl", *self._options, *arguments]
        return subprocess.run(command, input=text, capture_output=True, text=True)

    def wait_for(self, what):
        wait_until(lambda: time.sleep(1) or self("get", what).returncode == 0)

    def apply(self, objects, *arguments):
        """What the API server objects to, warnings included."""
        text = "\n".join(map(json.dumps, objects))
        return self("apply", "--server-side", "--filename=-", *arguments, text=text).stderr


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """A real kube-apiserver with KServe's kinds. It runs no controller and no webhook."""
    need("etcd", "kube-apiserver", "kubectl")
    if not (definitions := sorted((SHARED / "kserve-crds").glob("*.yaml.gz"))):
        pytest.skip("KServe's CRDs are absent: set TENDSTO_SHARED to the folder with kserve-crds")
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex()
    (folder / "tokens").write_text(f"{token},tests,tests,system:masters\n")
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    (folder / "key").write_bytes(pem)
    etcd_port, port = free_port(), free_port()
    etcd_url = f"http://127.0.0.1:{etcd_port}"
    etcd = f"""etcd --listen-client-urls={etcd_url} --advertise-client-urls={etcd_url}
        --listen-peer-urls=http://127.0.0.1:{free_port()} --data-dir=etcd --unsafe-no-fsync"""
    apiserver = f"""kube-apiserver --etcd-servers={etcd_url} --secure-port={port} --cert-dir=.
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=tests
        --service-account-key-file=key --service-account-signing-key-file=key
        --service-cluster-ip-range=10.0.0.0/24 --watch-cache=false"""
    with Process(etcd.split(), etcd_port, cwd=folder):
        environment = os.environ | {"GOGC": "400"}  # Memory is cheaper here than CPU.
        server = Process(apiserver.split(), port, cwd=folder, env=environment).start()
        try:
            client = Kubectl(folder, f"https://127.0.0.1:{port}", token)
            client.wait_for("--raw=/readyz")
            text = "\n---\n".join(gzip.decompress(it.read_bytes()).decode() for it in definitions)
            client("create", "--filename=-", text=text).check_returncode()
            assert client.apply(map(_without_schema, ["PodMonitor", "PrometheusRule"])) == ""
            client.wait_for("inferenceservices,servingruntimes,podmonitors,prometheusrules")
            yield client
        finally:
            server.kill()


def _without_schema(kind):
    """For the Prometheus Operator's kinds. Their metadata is checked; promtool checks the rules."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
