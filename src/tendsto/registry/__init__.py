"""The versions of each model, and which of them is in use. MLflow holds them.

MLflow takes seconds to import, so that waits until a registry is first asked something.
"""

from tendsto.registry.kinds import KINDS, SHIPPED_VERSION, kind_of, load
from tendsto.registry.versions import Registry, Standing, Version

__all__ = ["KINDS", "SHIPPED_VERSION", "Registry", "Standing", "Version", "kind_of", "load"]
