import pytest
from click.testing import CliRunner

from tendsto_cli.main import main
from tests.support.steps import steps_of


@pytest.fixture
def tendsto(kubeflow):
    return lambda *words, **env: CliRunner().invoke(main, [*words, "--host", kubeflow.url], env=env)


def scheduled(kubeflow):
    """The YAML that each schedule runs."""
    assert len(kubeflow.schedules) == 3
    return {
        it.display_name: kubeflow.uploads[it.pipeline_version_reference.pipeline_version_id]
        for it in kubeflow.schedules
    }


def test_a_second_deploy_changes_nothing(tendsto, kubeflow):
    options = "--namespace", "health", "--service-account", "tendsto-pipelines"
    assert tendsto("deploy", *options).exit_code == 0
    assert list(scheduled(kubeflow)) == ["tendsto-daily", "tendsto-train", "tendsto-monitor"]
    for it in kubeflow.schedules:
        assert len(it.trigger.cron_schedule.cron.split()) == 6
        assert (it.max_concurrency, it.no_catchup, it.status) == ("1", True, "ENABLED")
        assert it.service_account == "tendsto-pipelines"
    assert {it.namespace for it in kubeflow.pipelines + kubeflow.experiments} == {"health"}
    before = list(kubeflow.schedules), list(kubeflow.versions)
    assert tendsto("deploy", *options).stdout.count("is up to date") == 3
    assert (kubeflow.schedules, kubeflow.versions) == before


def test_a_new_image_replaces_the_schedules_and_keeps_a_pause(tendsto, kubeflow):
    tendsto("deploy")
    assert all("nvidia.com/gpu" in text for text in scheduled(kubeflow).values())
    kubeflow.schedules[1].status = "DISABLED"
    tendsto("deploy", "--image", "example.org/tendsto:2", TENDSTO_NO_GPU="1")
    for text in scheduled(kubeflow).values():
        assert "image: example.org/tendsto:2\n" in text
        assert "nvidia" not in text
    assert [it.status for it in kubeflow.schedules] == ["ENABLED", "DISABLED", "ENABLED"]


def test_a_deploy_that_fails_leaves_the_schedules_and_can_be_repeated(tendsto, kubeflow):
    tendsto("deploy")
    before, kubeflow.fails = scheduled(kubeflow), ("POST", "recurringruns")
    failed = tendsto("deploy", "--no-gpu")
    assert (failed.exit_code, scheduled(kubeflow)) == (1, before)
    assert "the database is away" in failed.stderr
    kubeflow.fails = None
    assert tendsto("deploy", "--no-gpu").exit_code == 0
    assert not any("nvidia" in text for text in scheduled(kubeflow).values())


def test_a_dry_run_needs_no_token_and_a_real_one_does(tendsto, kubeflow):
    kubeflow.token = "sesame"
    assert tendsto("deploy", "--dry-run").stdout.count("would upload") == 3
    assert CliRunner().invoke(main, ["deploy", "--dry-run"]).stdout.count("would upload") == 3
    refused = tendsto("deploy")
    assert (refused.exit_code, kubeflow.pipelines) == (1, [])
    assert "TENDSTO_KFP_TOKEN" in refused.stderr
    assert tendsto("deploy", TENDSTO_KFP_TOKEN="sesame").exit_code == 0


def test_an_old_backend_is_refused_before_anything_is_sent(tendsto, kubeflow):
    kubeflow.version = "2.16.1"
    for refused in (tendsto("deploy"), tendsto("run", "daily")):
        assert "is 2.16.1, and the pipelines need 2.17 or later" in refused.stderr
    assert kubeflow.pipelines == kubeflow.runs == []
    kubeflow.version = "unknown"
    assert tendsto("deploy").exit_code == 0


def test_placement_is_a_setting(tendsto, kubeflow, tmp_path):
    options = """--gpu-resource amd.com/gpu --gpu-selector pool=gpus --gpu-toleration spot
        --selector example.org/pool=batch --toleration batch --hours 3"""
    assert tendsto("deploy", *options.split()).exit_code == 0
    (file := tmp_path / "monitor.yaml").write_text(scheduled(kubeflow)["tendsto-monitor"])
    placed = {
        name: (pod["nodeSelector"]["labels"], [it["key"] for it in pod["tolerations"]])
        for name, (*_, pod) in steps_of(file).items()
    }
    assert placed.pop("retrain") == ({"pool": "gpus"}, ["nvidia.com/gpu", "spot"])
    assert list(placed.values()) == [({"example.org/pool": "batch"}, ["batch"])] * 5
    assert "resourceType: amd.com/gpu" in file.read_text()
    assert "activeDeadlineSeconds: 10800" in file.read_text()


@pytest.mark.parametrize(("ending", "status"), [("SUCCEEDED", 0), ("FAILED", 1), ("CANCELED", 1)])
def test_one_run(tendsto, kubeflow, ending, status):
    kubeflow.ending = ending
    assert tendsto("run", "train", "--model", "tagger").exit_code == status
    [run] = kubeflow.runs
    assert run.runtime_config.parameters == {"models": ["tagger"]}
    assert "enableCache" not in str(run.pipeline_spec)
    assert "nvidia.com/gpu" in str(run.pipeline_spec)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("deploy --host kubeflow --dry-run", "http(s)://"),
        ("run daily --preset quick", "--preset is not an option of daily"),
        ("run train --model taste", "'taste' is not one of"),
        ("run weekly", "'weekly' is not one of"),
        ("deploy --dry-run --gpu-selector pool", "'pool' is not a KEY=VALUE"),
        ("deploy --check --dry-run", "not both"),
        ("deploy", "give --host"),
        ("run daily --no-gpu", "--no-gpu is for Kubeflow"),
    ],
)
def test_mistakes_exit_with_2(words, cause):
    result = CliRunner().invoke(main, words.split())
    assert result.exit_code == 2
    assert cause in result.stderr
