"""`python -m tests.support.without FEATURE ARGUMENTS...` runs `pbem` as if that feature had been deleted."""

import sys

from pbem import settings
from pbem.cli import main

if __name__ == "__main__":
    gone = sys.argv.pop(1).split(",")
    for name in gone:
        settings.FEATURES.remove(name)
        sys.modules[f"pbem.features.{name}"] = None  # so that importing it fails
    main(prog_name="pbem")
