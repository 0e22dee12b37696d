"""The steps of `train`."""

from tendsto_components.component import component


@component
def plan_tallies(models: list[str], people_per_shard: int) -> list[str]:
    """The shards of people to tally, if the population model is wanted."""
    from tendsto_components.step import shards_for, step
    from tendsto_engine.lifecycle.tallies import LEAST_SHARD, begin_tallies

    if "population" not in models:
        return []
    with step() as engine:
        return shards_for(begin_tallies(engine), max(people_per_shard, LEAST_SHARD))


@component
def tally(shard: str, day: str) -> None:
    """Sum what a shard's people say of each comparison. The sums go to the records, not to KFP."""
    from tendsto_components.step import day_of, report, shard_of, step
    from tendsto_engine.lifecycle.tallies import tally_shard

    with step() as engine:
        report(shard, "tallied", tally_shard(engine, *shard_of(shard), day_of(day)))


@component
def plan_training(models: list[str], preset: str, day: str, device: str) -> list[str]:
    """The models of each pod on this device. One that is built on another shares its pod.

    No GPU is asked for only to find that a model has too little data.
    """
    from tendsto.model import Terms
    from tendsto.registry import KINDS
    from tendsto_components.step import day_of, say, step
    from tendsto_engine.lifecycle.contest import passed_over

    def suits(names: list[str]) -> bool:
        return device in ("auto", "cuda" if any(KINDS[it].gpu for it in names) else "cpu")

    def has_data(name: str) -> bool:
        with step() as engine:
            if outcome := passed_over(engine, name, Terms(day=day_of(day), preset=preset)):
                say(f"{name}: {outcome.reason}")
            return not outcome

    pods: list[list[str]] = []
    for name in (it for it in KINDS if it in models):
        if with_base := [names for names in pods if KINDS[name].base in names]:
            with_base[0].append(name)
        else:
            pods.append([name])
    pods = [
        [it for it in names if device != "cuda" or has_data(it)] for names in filter(suits, pods)
    ]
    return [" ".join(names) for names in pods if names]


@component
def train_models(names: str, preset: str, day: str, device: str) -> None:
    """For each in turn: make or draw the data, train, evaluate, register, and promote a winner.

    It is one step so that neither a training set nor what was learned from it passes through KFP.
    """
    from tendsto.model import Terms
    from tendsto_components.step import day_of, say, step
    from tendsto_engine.lifecycle.contest import run_contest

    for name in names.split():
        with step() as engine:  # A new engine has the champion that was promoted just now.
            terms = Terms(day=day_of(day), preset=preset, device=device)
            say(f"{name}: {run_contest(engine, name, terms).reason}")


@component
def finish_training() -> None:
    """Note the time, for the alert on a pipeline that has stopped running."""
    from tendsto_components.step import note_finish, step

    with step() as engine:
        note_finish(engine, "train")
