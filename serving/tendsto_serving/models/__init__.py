"""The KServe models. Each is a few lines between the protocol and a use case."""

from typing import Any

from tendsto_serving.models.annotator import AnnotatorModel
from tendsto_serving.models.experiments import ExperimentsModel
from tendsto_serving.models.insights import InsightsModel
from tendsto_serving.models.questions import QuestionsModel
from tendsto_serving.models.reviews import ReviewsModel
from tendsto_serving.models.served import Served
from tendsto_serving.models.significance import SignificanceModel
from tendsto_serving.models.summaries import SummariesModel
from tendsto_serving.models.tagger import TaggerModel

MODELS: dict[str, type[Served[Any]]] = {
    model.NAME: model
    for model in (
        InsightsModel,
        SummariesModel,
        QuestionsModel,
        ExperimentsModel,
        SignificanceModel,
        ReviewsModel,
        AnnotatorModel,
        TaggerModel,
    )
}

__all__ = ["MODELS", "Served"]
