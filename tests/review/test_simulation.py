import numpy as np

from tendsto.review import Detector, ReviewQueue
from tendsto.review.simulation import GaussianField
from tendsto.simulation import Person
from tests.support.episodes import with_episodes


def test_episodes_move_their_own_measures_on_their_own_days():
    plain = Person(days=300, measures=("resting_heart_rate", "fat"), gaps=0).simulate(0)
    history, kinds = with_episodes(plain, seed=0, chance=0.03)
    assert set(kinds) == {None, "illness"}
    pulse, fat = history.values - plain.values
    assert (pulse > 0).tolist() == [kind is not None for kind in kinds]
    assert not fat.any()


def test_a_field_is_the_nearest_share_of_the_space():
    points = np.array([[0.0], [1], [2], [50], [51], [52]])
    covered = GaussianField.draw(points, 0.5, seed=0).covers(points).tolist()
    assert covered in ([True] * 3 + [False] * 3, [False] * 3 + [True] * 3)


def test_gaussian_reviewers_end_up_with_their_own_cases():
    rng = np.random.default_rng(0)
    levels = rng.uniform(5, 50, (30, 2))
    fields = {name: GaussianField.draw(levels, 0.2, rng).covers(levels) for name in "xyz"}
    queue, hits = ReviewQueue(Detector({"a": 0.1, "b": 0.1})), []
    for _ in range(30):
        windows = dict(enumerate(levels[:, None] + rng.normal(size=(30, 20, 2))))
        scores = dict.fromkeys(windows, 0.5)
        picks = {name: queue.pick(name, windows, n=2, scores=scores) for name in fields}
        assert len({entity for picked in picks.values() for entity in picked}) == 6
        for name, picked in picks.items():
            hits += [a.relevant for a in queue.answer(name, {e: fields[name][e] for e in picked})]
    assert np.mean(hits[-60:]) > 0.9
