"""The steps of `train`."""

from tendsto_components.component import component


@component
def train_model(name: str, wanted: list[str], preset: str, day: str, device: str) -> None:
    """Make or draw the data, train, evaluate, register, and promote a winner.

    It is one step so that neither a training set nor what was learned from it passes through KFP.
    """
    from tendsto.model import Terms
    from tendsto_components.step import day_of, say, step
    from tendsto_engine.lifecycle.contest import run_contest

    if name in wanted:
        with step() as engine:
            terms = Terms(day=day_of(day), preset=preset, device=device)
            say(f"{name}: {run_contest(engine, name, terms).reason}")


@component
def finish_training() -> None:
    """Note the time, for the alert on a pipeline that has stopped running."""
    from tendsto_components.step import note_finish, step

    with step() as engine:
        note_finish(engine, "train")
