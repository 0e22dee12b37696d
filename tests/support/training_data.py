"""Rows with a plain lesson in them, for each model that learns from stored data."""

from tendsto import review
from tendsto.tagging import Example
from tendsto.testing import likes, members


def verdicts(people=200):
    """A high pulse is always confirmed, and a long sleep never."""

    def verdict(person):
        evidence = {"breadth": 1.0, ("resting_heart_rate:up", "sleep_duration:up")[person % 2]: 2.0}
        blank = {"step": 0, "score": 0.0, "chance": 0.0, "standouts": (), "cues": {}}
        case = review.Case(reviewer="coach", entity=f"ana-{person}", evidence=evidence, **blank)
        return review.Judgement(case, relevant=True, verdict=person % 2 == 0)

    return [*map(verdict, range(people))]


def texts():
    words = {"sleep": "bed nap night", "activity": "walk run stairs"}
    return [
        Example(f"Tip {n}: think of the {word}", (label,), f"{label}-{word}-{n}")
        for label, own in words.items()
        for word in own.split()
        for n in range(10)
    ]


ROWS = {"preference": likes, "population": members, "reviews": verdicts, "tagger": texts}
