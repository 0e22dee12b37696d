"""Starting and stopping an experiment."""

from tendsto.experiments import PlanLine, Standing
from tendsto_engine import Engine
from tendsto_engine.people.experiments import Start, Stop, start_experiment, stop_experiment
from tendsto_serving.routes.route import post
from tendsto_serving.tokens import Caller


@post("/v1/experiments", "user", "service")
def start(engine: Engine, caller: Caller, body: Start) -> PlanLine:
    """Draw the days of an experiment that starts tomorrow. It is safe to send again."""
    caller.must_reach(body.user_id)
    return start_experiment(engine, body)


@post("/v1/experiments:stop", "user", "service")
def stop(engine: Engine, caller: Caller, body: Stop) -> Standing:
    """End an experiment early, and answer with what its days so far can say."""
    caller.must_reach(body.user_id)
    return stop_experiment(engine, body)
