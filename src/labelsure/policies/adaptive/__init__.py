"""The default router. `docs/architecture.md` describes it; whatever it decides, the engine keeps the promise."""

from labelsure.policies.adaptive.router import Adaptive

__all__ = ["Adaptive"]
