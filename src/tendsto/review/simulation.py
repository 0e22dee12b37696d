"""FLAL's simulated reviewers, by their public name."""

from tendsto.review.published.reviewers import GaussianField

__all__ = ["GaussianField"]
