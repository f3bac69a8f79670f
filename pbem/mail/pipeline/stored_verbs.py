"""The verbs that nobody types. The server makes their commands, and a `yes` or a setting lets them run."""

from pbem.mail import commands
from pbem.mail.commands import Command, Needs, Stage, Verb
from pbem.play.people import confirmations
from pbem.store.mail.requests import StoredCommand

HAND_OVER = Verb(confirmations.HAND_OVER, None, Needs.FRESH_YES)
TAKE_OVER = Verb(confirmations.TAKE_OVER, None, Needs.FRESH_YES)
ENROL = Verb(confirmations.ENROL, None, Needs.FRESH_YES)
PUT_BACK = Verb("put back", None, Needs.GAME)  # the turns that a restore has lost
# Words that `chat on` passes on. Unlike a `say`, they never hold up the commands around them.
WORDS = Verb("pass on", None, Needs.GAME)
INTRODUCTION = Verb("introduce", None, Needs.KEY, stage=Stage.WITH_TURN)  # a `say` that goes with a challenge

ALL_VERBS = commands.STORED_VERBS | {
    verb.name: verb for verb in (HAND_OVER, TAKE_OVER, ENROL, PUT_BACK, WORDS, INTRODUCTION)
}


def stored(reading: list[Command]) -> list[StoredCommand]:
    return [StoredCommand(each.verb.name, each.arguments, each.game) for each in reading]


def loaded(reading: list[StoredCommand]) -> list[Command]:
    return [Command(ALL_VERBS[verb], arguments, game) for verb, arguments, game in reading]
