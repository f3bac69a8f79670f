"""The released path of the search, which is in `notation.engine.search`."""

from notation.engine.search import LEVELS, STOP_SECONDS, Variation, analyse, choose

__all__ = ["LEVELS", "STOP_SECONDS", "Variation", "analyse", "choose"]
