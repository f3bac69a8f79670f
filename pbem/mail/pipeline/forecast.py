"""Says in plain words what a reading would do, from what happens when it is tried out."""

from collections.abc import Iterator

import notation
from notation.messages import Message, all_of, msg, sentences
from pbem.mail.commands.turns import MOVE
from pbem.mail.commands.verb import Command
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.notices import question_words


class Forecast:
    """Watches the trial of one reading, and words what each command does as a choice to offer."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._game = work.game  # as it is before the next command
        self._before = list(self._effects())
        self._told: list[Message] = []

    @property
    def words(self) -> Message | None:
        """All that the commands have done so far, as one paragraph."""
        return sentences(*self._told) if self._told else None

    def note(self, command: Command, was_left_out: bool) -> None:
        """Adds what a command has just done."""
        effects = list(self._effects())
        new = [each for each in effects if each not in self._before]
        if command.verb is MOVE and self._game and (turn := self._work.answer.turn):
            new.insert(0, question_words.turn_ahead(self._game.position, turn))
        if not (new or was_left_out):
            new = [command.verb.forecast(command) if command.verb.forecast else question_words.NO_FORECAST]
        self._told = list(dict.fromkeys([*self._told, *new]))
        self._game, self._before = self._work.game, effects

    def _effects(self) -> Iterator[Message]:
        """Yields a sentence for each thing that the unit of work holds, in its games and in its answer."""
        work, answer = self._work, self._work.answer
        for number in dict.fromkeys([*([work.game.id] if work.game else []), *answer.games]):
            locked = work.lock(number)
            if (side := locked.game.seat_of(work.known_player)) is not None:
                yield from filter(None, (event.foretell_in(locked.game, side) for event in locked.events))
        events = (each for notice in (answer.notice, *answer.apart) for each in notice.events)
        yield from filter(None, (event.foretell() for event in events))
        if answer.notice.shows_help:
            yield msg("See the commands that you can send.")
        if asked := answer.notice.rules:
            titles = dict.fromkeys(notation.GAMES[each.split()[0]].title for each in asked)
            yield msg("Get the rules of {games} by mail.", games=all_of(titles))
