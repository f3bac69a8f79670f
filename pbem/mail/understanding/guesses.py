"""Guesses a command from key words, where no listed wording fits: "Can I get these without links?"."""

from collections.abc import Iterator, Sequence

import notation
from pbem.mail.commands import Command
from pbem.mail.commands.preferences import TIMEZONE
from pbem.mail.commands.verb import Trait
from pbem.mail.understanding import time_zones
from pbem.mail.understanding.lexicon import Cue, Role
from pbem.mail.understanding.mail_text import MailText
from pbem.mail.understanding.meaning import MOST_READINGS, Finding, Situation
from pbem.mail.understanding.sentences import (
    FRIENDLY,
    POLITE,
    Place,
    Sentence,
    Word,
    any_has,
    count_words,
    cues_of,
)

_MOST_SENTENCES = 8
_MOST_WORDS_IN_A_CALL = 2  # such as "Argh. Again!", which needs no "please"


def guess(text: MailText, situation: Situation) -> list[Finding]:
    """Returns the commands that a short request's key words suggest, as one finding or none.

    The writer is asked first, unless it only shows something and the words cannot be for a human opponent.
    """
    said = [each for each in text.said if each.place is Place.BODY]
    if len(said) > _MOST_SENTENCES or any(
        each.named or each.fault or each.has(Role.RETRACTION) for each in said
    ):
        return []
    words = [word for each in said for word in each.words]
    is_a_call = count_words(word for word in words if not word.has(*POLITE)) <= _MOST_WORDS_IN_A_CALL
    cues = {cue for each in said for cue in each.cues}
    is_a_request = Cue.WANTING in cues or (is_a_call and Cue.PRAISE not in cues)
    if not (is_a_request or any_has(words, Role.QUESTION)):
        return []
    wishes = dict.fromkeys(
        wish for each in said for clause in each.clauses for wish in _wishes(clause, text, situation)
    )
    options = [option for wish in wishes for option in _options(wish, said, situation)]
    options = [each for each in options if is_a_request or not each.verb.changes][:MOST_READINGS]
    game = situation.game if situation.shows_a_game and not situation.is_practice else None
    has_a_listener = game is not None and not (game.white.is_program or game.black.is_program)
    is_sure = len(options) == 1 and not (options[0].verb.changes or has_a_listener)
    return [Finding(options, said, words, is_sure)] if options else []


def _wishes(clause: Sequence[Word], text: MailText, situation: Situation) -> Iterator[str]:
    """Yields the text of each command that a clause's key words suggest. A switch gets "on" or "off"."""
    cues = {cue for cue, _ in cues_of(clause)}
    is_wanted = Cue.WANTING in cues
    is_negated = any(word.holds(Role.NEGATION) for word in clause if not word.has(Role.REQUESTING, *FRIENDLY))
    if any_has(clause, Role.POSTPONEMENT) or (any_has(clause, Role.PAST, Role.CONDITION) and not is_wanted):
        return
    for wish in text.lexicon.keywords_in(" ".join(word.text for word in clause).split()):
        if (verb := situation.verbs.get(wish.partition(" ")[0])) is None:
            continue
        if verb.has(Trait.SWITCH) and " " not in wish:
            yield f"{wish} {'off' if is_negated or Cue.ENDING in cues else 'on'}"
        elif not is_negated:
            yield wish


def _options(wish: str, said: Sequence[Sentence], situation: Situation) -> list[Command]:
    """Returns the commands that a guessed verb may stand for, with arguments taken from the sentences."""
    for finder in situation.finders:
        if (options := finder.options(wish, said, situation)) is not None:
            return options
    command = situation.command(wish)
    if command.verb is TIMEZONE:
        return [Command(TIMEZONE, zone) for zone in time_zones.zones_named_in(said)[-1:]]
    if command.verb.has(Trait.TAKES_GAME_NAME):
        games = [word.text for each in said for word in each.words if word.text in notation.GAMES]
        return [Command(command.verb, "".join(games[-1:]))]
    return [command]
