"""The routes beside the models: writes, a person's rights, and what the pages ask for."""

from tendsto_serving.routes import (
    annotations,
    changes,
    experiments,
    library,
    pages,
    records,
    reviews,
    samples,
)
from tendsto_serving.routes.route import ROUTES, Route

__all__ = [
    "ROUTES",
    "Route",
    "annotations",
    "changes",
    "experiments",
    "library",
    "pages",
    "records",
    "reviews",
    "samples",
]
