import datetime as dt
import os

import numpy as np
import polars as pl
import pytest

from tendsto.drift import ANSWERS, check
from tendsto.drift.report import PROJECT, Reports

DAY = dt.date(2026, 7, 24)


@pytest.fixture(scope="module")
def answers():
    """Sleep loses its appeal. Only half of the people are shown anything on mood."""
    rng = np.random.default_rng(0)
    rows = [
        (987_654_000 + person, f"secret-{k}", topic, DAY.toordinal() - ago, liked, 0.7)
        for person in range(120)
        for k, topic in enumerate(["sleep"] * 4 + ["mood"] * (person % 2))
        for ago in range(10)
        for liked in [rng.random() < (0.3 if ago < 2 and topic == "sleep" else 0.8)]
    ]
    return pl.DataFrame(rows, ANSWERS, orient="row")


def test_evidently_gives_the_verdict_and_its_ui_can_open_it(answers, tmp_path):
    from evidently.ui.service.app import create_app, get_config
    from litestar.testing import TestClient

    reports = Reports(DAY)
    verdict, plain = check(answers, DAY, compare=reports.compare), check(answers, DAY)
    assert verdict.retrain
    assert verdict.reason == plain.reason
    assert [it.p_value for it in verdict.comparisons] == pytest.approx(
        [it.p_value for it in plain.comparisons]
    )
    page = [reports.save(tmp_path, verdict) for _ in range(2)][-1]
    text = page.read_text()
    assert (
        text.index("tastes have changed") < text.index("drift detected") < text.index("drift not")
    )
    for file in filter(os.path.isfile, tmp_path.rglob("*")):
        assert b"secret-" not in file.read_bytes()
        assert b"9876540" not in file.read_bytes()

    assert os.environ["DO_NOT_TRACK"] == "1"
    with TestClient(create_app(get_config(workspace=str(tmp_path)))) as ui:
        [run] = ui.get(f"/api/projects/{PROJECT}/snapshots").json()
        assert run["timestamp"].startswith("2026-07-24")
        assert "likes: sleep" in ui.get(f"/api/projects/{PROJECT}/{run['id']}/data").text
        top, *charts = ui.get(f"/api/v2/dashboards/{PROJECT}").json()["panels"]
        assert top["title"] == verdict.headline
        assert len(charts) == 4
        for chart in charts:
            asked = {"series_filter": chart["values"]}
            assert ui.post(f"/api/v2/snapshots/{PROJECT}/data_series_batch", json=asked).json()[
                "series"
            ]


def test_without_a_comparison_there_is_no_report(tmp_path):
    reports = Reports(DAY)
    verdict = check(pl.DataFrame(schema=ANSWERS), DAY, compare=reports.compare)
    assert reports.save(tmp_path, verdict) is None
