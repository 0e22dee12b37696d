"""The default classifier of a tagger, and the choice between it and the published ones."""

from pkgutil import resolve_name

from tendsto.tagging.models.blend import Blend
from tendsto.tagging.models.classifier import Classifier

_PUBLISHED = {
    "svm": "svm:Svm",
    "cnn": "networks:Cnn",
    "lstm": "networks:Lstm",
    "forest": "forest:Forest",
}


def classifier_for(method: str) -> type[Classifier]:
    """The class of a method. Only those that need PyTorch import it."""
    path = _PUBLISHED.get(method)
    return resolve_name(f"tendsto.tagging.published.{path}") if path else Blend
