"""Says in plain words what a reading would do, from what happens when it is tried out."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import notation
from notation.messages import Message, all_of, msg, plural, sentences
from pbem.mail.commands.turns import MOVE
from pbem.mail.commands.verb import Command
from pbem.play import times
from pbem.play.actions import account, delivery, following, playing, preferences
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.games.events import END_VACATION
from pbem.play.notices import question_words, status_words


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
            new.insert(0, status_words.turn_ahead(self._game.position, turn))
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
        for event in (each for notice in (answer.notice, *answer.apart) for each in notice.events):
            if (
                words := event.foretell()
                or _of_play(event, work.arrived)
                or _of_account(event)
                or _of_mail(event)
            ):
                yield words
        if answer.notice.shows_help:
            yield msg("See the commands that you can send.")
        if asked := answer.notice.rules:
            titles = dict.fromkeys(notation.GAMES[each.split()[0]].title for each in asked)
            yield msg("Get the rules of {games} by mail.", games=all_of(titles))


def _of_play(event: Event, now: datetime) -> Message | None:
    """Returns the choice that leads to an event about the player's games, or None for any other event."""
    match event:
        case playing.VacationTaken(days=0):
            return END_VACATION
        case playing.VacationTaken(days=days):
            return msg(
                "Stop your clocks for a vacation of {days}, from {first} to {last}. "
                "If you answer later, it begins and ends that much later.",
                days=times.days(days),
                first=times.moment(now),
                last=times.moment(now + timedelta(days=days)),
            )
        case playing.LinesCleared():
            return msg("Drop your conditional lines in this game.")
        case playing.LeftOut():
            return event.report().paragraphs[0]
        case following.Overview():
            return msg("See a list of your games, with their deadlines.")
        case following.Exported(count=count):
            return plural("Get the record of {count} game.", "Get the records of {count} games.", count)
        case following.WatchingChanged(number=number, is_on=True):
            return msg("Watch game {number}, with a mail for each turn.", number=number)
        case following.WatchingChanged(number=number):
            return msg("Stop watching game {number}.", number=number)
    return None


def _of_account(event: Event) -> Message | None:
    """Returns the choice that leads to an event about the player's account, or None for any other event."""
    match event:
        case account.Renamed(name=name):
            return msg('Change your public name to "{name}", in your past games too.', name=name)
        case account.BlockChanged(name=name, is_on=True):
            return msg("Take no more invitations or messages from {name}. Running games go on.", name=name)
        case account.BlockChanged(name=name):
            return msg("Take invitations and messages from {name} again.", name=name)
        case account.AddressInvited(address=address):
            return msg("Add {address} to your addresses, once it has confirmed too.", address=address)
        case account.AddressRemoved(address=address):
            return msg("Remove {address} from your addresses.", address=address)
        case account.AccountDeleted():
            return msg(
                "Delete your account for good: resign any running games, and erase your name and addresses."
            )
    return None


def _of_mail(event: Event) -> Message | None:
    """Returns the choice that leads to an event about the player's mail, or None for any other event."""
    match event:
        case delivery.MailStopped(games=games):
            warning = msg("Your games go on, and so do their clocks.") if games else None
            return sentences(msg("Get no more mail from this server."), warning)
        case delivery.MailStarted():
            return msg("Get mail from this server again.")
        case preferences.ReceiptsChanged(is_on=True):
            return msg("Get a receipt for each of your turns.")
        case preferences.ReceiptsChanged():
            return msg("Get no receipt for a turn that is simply played.")
        case preferences.ChatChanged(is_on=True):
            return msg("Have the words around your turns passed on to your opponent from now on.")
        case preferences.ChatChanged():
            return msg("Keep the words around your turns from your opponent.")
        case preferences.AskingChanged(is_on=True):
            return msg("Be asked before a turn with other words beside it is played.")
        case preferences.AskingChanged():
            return sentences(msg("Stop being asked about your other words."), question_words.ALWAYS_GIVES_UP)
        case preferences.LinksChanged(is_on=True):
            return msg("Let the link in each new mail play your turn.")
        case preferences.LinksChanged():
            return msg("Let no link play your turn, in old mail or new.")
        case preferences.ZoneChanged(zone=zone):
            return msg("Have times given in the zone {zone}.", zone=zone)
    return None
