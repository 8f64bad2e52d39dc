"""The default router. `docs/router.md` describes it; whatever it decides, the engine keeps the promise."""

from labelsure.policies.adaptive.router import Adaptive
from labelsure.policies.adaptive.settings import RouterSettings

__all__ = ["Adaptive", "RouterSettings"]
