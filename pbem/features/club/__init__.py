"""Running a club: its members, announcements, and alarms for its contact."""

from pbem.features import Feature
from pbem.features.club import actions, alarms, cli

FEATURE = Feature(verbs=[actions.ENROL], commands=cli.COMMANDS, loops=alarms.loops)
