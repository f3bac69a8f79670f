"""The demo: sample games and tournaments, and a practice mailbox for playing without a mail app."""

from pbem.cli.opening import DemoStarted
from pbem.features import Feature
from pbem.features.demo import samples, views

FEATURE = Feature(
    needs=["archive", "bot", "exercises", "tournaments"],
    reactions={DemoStarted: samples.fill_demo},
    pages=views.PAGES,
)
