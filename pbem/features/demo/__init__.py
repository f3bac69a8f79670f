"""The demo's sample games and tournaments."""

from pbem.features import Feature
from pbem.features.demo import samples
from pbem.play.actions.signals import DemoStarted

FEATURE = Feature(needs=["archive", "bot", "tournaments"], reactions={DemoStarted: samples.fill_demo})
