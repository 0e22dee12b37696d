"""The default learner: a logistic model of which cases a reviewer claims.

FLAL sees an embedding of each window and nothing else, so it must infer that yesterday's patient
is still ill. This model is told. Its cues are the detector's alarm, what the reviewer last said
about this entity and about entities like it, and which channels stand out. The weights are a
function of the latest answers alone, so they can be rebuilt from a log and need no storage.
"""

from collections.abc import Iterable

import numpy as np

from tendsto.review.case import Answer, Entity
from tendsto.review.detector import QUIET, Detector, Reading
from tendsto.review.learner import Learner, Ranking
from tendsto.review.norms import Norms
from tendsto.review.verdicts import table_of
from tendsto.statistics.compiled import Floats
from tendsto.statistics.logistic import NormalPrior, fit_logistic
from tendsto.statistics.probability import sigmoid

# Each cue's weight before any answer, and the deviation of that belief.
BELIEFS = {
    "base": (-3.5, 0.4),
    "alarm": (0.45, 0.15),
    "missed": (0.25, 0.2),
    "alike": (3.0, 0.4),
    "claimed": (5.5, 0.6),
    "claimed_alarm": (-0.2, 0.2),
    "claimed_again": (1.5, 0.4),
    "dismissed": (-2.5, 0.4),
    "just_dismissed": (-3.0, 0.4),
}
SIGN_DOUBT = 0.4

UNUSUAL = 3.0
"""The alarm from which a case is wanted whatever the reviewer has said, so none goes unseen."""

LIKELY = 0.15
"""The chance of a claim from which a case is wanted, however ordinary it looks."""

DISCOVERY = 0.15
"""The priority that a unit of alarm adds to a case not yet claimed: news is worth more."""

_ORDINARY_ALARM = 1.0
_SPOT_CHECKS = 3
_BANDWIDTH, _HOPED_SHARE, _HOPE_VOTES = 0.3, 0.25, 0.3

# The steps over which each kind of memory fades to 1/e.
_FOLLOW_UP_STEPS, _DISMISSAL_STEPS, _SNOOZE_STEPS, _MISSED_STEPS = 30, 100, 2, 15


class Expertise(Learner):
    """Ranks by the chance of a claim, and wants only cases that are unusual or likely claimed."""

    defers = True

    def __init__(self, detector: Detector) -> None:
        super().__init__()
        self._names = (*BELIEFS, *detector.signs)
        beliefs = [*BELIEFS.values(), *[(0.0, SIGN_DOUBT)] * len(detector.signs)]
        self._prior = NormalPrior(*np.array(beliefs).T)
        self._weights: Floats = self._prior.mean
        self._rows: dict[tuple[Entity, int], Floats] = {}
        self._stale = False

    def learn(self, answers: Iterable[Answer]) -> None:
        answers = list(answers)
        super().learn(answers)
        features = table_of(self._names, (a.case.cues | a.case.evidence for a in answers))
        rows = np.column_stack([features, [answer.claimed for answer in answers]])
        for answer, row in zip(answers, rows, strict=True):
            self._rows[answer.case.entity, answer.case.step] = row
        self._stale |= bool(answers)

    def rank(self, reading: Reading, step: int) -> Ranking:
        latest = [self.latest.get(entity) for entity in reading.entities]
        age, claimed, again, score = np.array([_recall(a, step) for a in latest]).reshape(-1, 4).T
        ago = np.arange(1, reading.earlier.shape[1] + 1)
        unseen = reading.earlier * (ago < age[:, None])
        missed = (unseen * np.exp(-ago / _MISSED_STEPS)).max(axis=1)
        following, other = claimed * np.exp(-age / _FOLLOW_UP_STEPS), 1 - claimed
        freshness = np.exp(-age / _DISMISSAL_STEPS)
        named = {
            "base": np.ones_like(age),
            "alarm": reading.alarm,
            "missed": other * missed,
            "alike": other * _claims_nearby(reading.norms, claimed, freshness),
            "claimed": following,
            "claimed_alarm": following * reading.alarm,
            "claimed_again": following * again,
            "dismissed": other * freshness,
            "just_dismissed": other * np.exp(-age / _SNOOZE_STEPS),
        }
        cues = np.column_stack([named[name] for name in BELIEFS])
        weights = self._fitted()
        logits = np.hstack([cues, reading.evidence]) @ weights
        chance = sigmoid(logits)
        # Resembling someone who was claimed moves an entity up, but does not make it a case.
        likely = sigmoid(logits - weights[self._names.index("alike")] * named["alike"]) >= LIKELY
        # When most open claims looked ordinary, the detector is missing things: search for more.
        ordinary = score[following > 0.5] < sigmoid(np.array(QUIET + _ORDINARY_ALARM))
        return Ranking(
            priority=np.log(chance) + DISCOVERY * other * reading.alarm,
            chance=chance,
            wanted=(np.maximum(reading.alarm, missed) >= UNUSUAL) | likely,
            spot_checks=_SPOT_CHECKS * max(int(ordinary.sum() - (~ordinary).sum()), 0),
            cue_names=tuple(BELIEFS),
            cues=cues,
        )

    def _fitted(self) -> Floats:
        if self._stale:
            self._rows = {key: self._rows[key] for key in self.answers}
            rows = np.array(list(self._rows.values()))
            features, claims = rows[:, :-1], rows[:, -1]
            self._weights = fit_logistic(features, claims, self._prior, start=self._weights)
            self._stale = False
        return self._weights


def _recall(answer: Answer | None, step: int) -> tuple[float, bool, bool, float]:
    """An answer's age, whether it was a claim, whether a repeated one, and its case's score."""
    if answer is None:
        return np.inf, False, False, 0.0
    case = answer.case
    return max(step - case.step, 0), answer.claimed, "claimed" in case.cues, case.score


def _claims_nearby(norms: Norms, claimed: Floats, freshness: Floats) -> Floats:
    """The share of claims among answered entities of like levels and spreads, less the hoped one.

    Dismissals make it negative, which turns the search towards kinds that nobody has looked at.
    """
    answered = np.flatnonzero(freshness)
    if not len(answered):
        return np.zeros_like(claimed)
    profiles = np.log(np.hstack([np.abs(norms.recent) + norms.spread, norms.spread]))
    known = ~np.isnan(profiles)
    centre = np.nansum(profiles, axis=0) / np.maximum(known.sum(axis=0), 1)
    profiles = np.where(known, profiles - centre, 0.0)
    sizes = (profiles**2).sum(axis=1)
    distances = sizes[:, None] + sizes[answered] - 2 * profiles @ profiles[answered].T
    votes = np.exp(-distances / (_BANDWIDTH * sizes.mean() + 1e-9)) * freshness[answered]
    votes[answered, np.arange(len(answered))] = 0.0
    surplus: Floats = votes @ (claimed[answered] - _HOPED_SHARE) / (votes.sum(axis=1) + _HOPE_VOTES)
    return surplus
