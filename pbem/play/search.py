"""Re-exports `notation.engine.search` under the name by which it was released."""

from notation.engine.search import LEVELS, STOP_SECONDS, Variation, analyse, choose

__all__ = ["LEVELS", "STOP_SECONDS", "Variation", "analyse", "choose"]
