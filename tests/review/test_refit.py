import numpy as np
import pytest

from tendsto.errors import InputError
from tendsto.review import Case, Detector, Judgement, evaluate, hold_out, train
from tendsto.review.detector import UNSUPERVISED


def judged(entity, verdict, step=0, **evidence):
    blank = {"score": 0.0, "chance": 0.0, "standouts": (), "cues": {}}
    case = Case(reviewer="coach", entity=entity, step=step, evidence=evidence, **blank)
    return Judgement(case, relevant=True, verdict=verdict)


def clinic(people):
    """A high pulse is always confirmed. A long sleep alarms more, and never is."""
    pulse, sleep = {"breadth": 1.0, "pulse:up": 2.0}, {"breadth": 2.0, "sleep:up": 2.0}
    return [judged(f"ana-{n}", n % 2 == 0, **(sleep if n % 2 else pulse)) for n in range(people)]


def test_evaluate_by_hand():
    detector = Detector({}, {"record": 5.0})  # Log-odds of 0, 5, 0 and -5.
    verdicts = [(True, 1), (True, 2), (False, 1), (False, 0), (None, 9)]
    answers = [judged(n, verdict, record=record) for n, (verdict, record) in enumerate(verdicts)]
    loss = (np.log(2) + np.log1p(np.exp(-5))) / 2
    assert evaluate(detector, answers) == pytest.approx(
        {"verdicts": 4, "auc": 3.5 / 4, "log_loss": loss}
    )
    assert set(evaluate(detector, answers[:2])) == {"verdicts", "log_loss"}
    assert evaluate(detector, []) == {"verdicts": 0}


@pytest.mark.parametrize("preset", ["quick", "full"])
def test_verdicts_teach_the_detector_about_other_people(detector, preset, tmp_path):
    training, test = hold_out(clinic(60))
    assert not {a.case.entity for a in training} & {a.case.entity for a in test}
    train(training, detector, preset=preset).save(tmp_path / "model")
    assert evaluate(detector, test)["auc"] == 0
    assert evaluate(Detector.load(tmp_path / "model"), test)["auc"] == 1
    assert not any(b"ana" in file.read_bytes() for file in (tmp_path / "model").iterdir())


def test_no_weight_describes_a_few_people(detector):
    rare = [judged(n % 4, True, step=n, **{"food:down": 3.0}) for n in range(50)]
    assert train(rare, detector).weights == UNSUPERVISED
    assert "food:down" not in train(rare + clinic(60), detector).weights


def test_training_keeps_nothing_of_the_detector_that_it_replaces(detector):
    assert train([], train(clinic(60), detector)).weights == UNSUPERVISED


def test_a_quiet_day_stays_quiet_when_every_case_is_confirmed(detector, ward):
    refitted = train([judged(n, True, breadth=0.1) for n in range(100)], detector)
    assert refitted.read(ward()).scores.max() < 0.01


def test_an_unknown_preset_is_refused():
    with pytest.raises(InputError, match="quick, full"):
        train([], preset="slow")
