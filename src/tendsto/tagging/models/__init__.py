"""The default classifier of a tagger, and the choice between it and the published ones."""

from tendsto.tagging.config import Method
from tendsto.tagging.models.blend import Blend
from tendsto.tagging.models.classifier import Classifier, Corpus, Setup

__all__ = ["Classifier", "Corpus", "Setup", "classifier_for"]


def classifier_for(method: Method) -> type[Classifier]:
    """The class of a method. Only those that need PyTorch import it."""
    if method == "forest":
        from tendsto.tagging.published.forest import Forest

        return Forest
    if method in ("cnn", "lstm"):
        from tendsto.tagging.published.networks import Cnn, Lstm

        return Cnn if method == "cnn" else Lstm
    if method == "svm":
        from tendsto.tagging.published.svm import Svm

        return Svm
    return Blend
