"""CoAct-nnotate (Liono et al.) and its three baselines, as published. None of them is served."""

from tendsto.annotation.published.annotator import METHODS, PublishedAnnotator
from tendsto.annotation.published.classifier import CLASSIFIERS

__all__ = ["CLASSIFIERS", "METHODS", "PublishedAnnotator"]
