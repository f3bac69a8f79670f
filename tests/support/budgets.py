"""How long the property tests run: briefly by default, and at length in `make test-faults`."""

import os


def examples(usual):
    """Returns the number of examples for a Hypothesis test that tries `usual` of them by default."""
    return usual * int(os.environ.get("EXAMPLES_FACTOR", "1"))
