"""Answer people's questions from their stored days."""

import datetime as dt
from typing import Annotated

import msgspec

from tendsto.history import History
from tendsto.questions import Question, Replies, answered
from tendsto_engine.engine import Engine
from tendsto_engine.feed.histories import catalog_for, read_history
from tendsto_engine.fields import Name, Request, UserId, check_day
from tendsto_engine.people.profiles import Profile


class QuestionRequest(Request):
    """An outcome, a habit or measure, or both.

    `date` is the person's today, and hides later data.
    """

    user_id: UserId
    measure: Name | None = None
    driver: Name | None = None
    date: dt.date | None = None
    top: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 20

    def __post_init__(self) -> None:
        if self.date is not None:
            check_day(self.date)


def answer_question(engine: Engine, request: QuestionRequest) -> Replies:
    """From the days that are over, as the feed's patterns are, so that the two agree."""
    catalog = catalog_for(engine, request.user_id)
    question = Question.parse(request.measure, request.driver, catalog)
    profile, history = read_history(engine, request.user_id) or (
        Profile(),
        History.empty(request.user_id),
    )
    today = request.date or profile.today()
    return answered(
        history.until(today - dt.timedelta(1)),
        question,
        catalog,
        top=request.top,
        calendar=profile.calendar(catalog),
        population=engine.models.population.model,
        muted=profile.muted,
    )[0]
