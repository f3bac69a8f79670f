"""What a club's members are told: that they are invited, added or removed, and the operator's news."""

import notation
from notation.messages import Message, all_of, msg, plural, sentences, verbatim
from pbem.mail.parse.quotes import MARGIN
from pbem.play.events import Event
from pbem.play.report import ReadyReply, Report


class InvitedToClub(Event):
    club: str
    name: str  # that the operator has given the reader, if any

    def report(self) -> Report:
        named = (
            msg("Your games will be public, under the name {name}, which you can change.", name=self.name)
            if self.name
            else msg("Your games will be public, under the name that your mail app sends.")
        )
        paragraphs = [
            msg("You are invited to join {club}, and play {games} by email.", club=self.club, games=_games()),
            msg("There is nothing to install, and each mail shows the board and how to move."),
        ]
        small_print = [
            sentences(named, msg("Your address is never shown.")),
            msg('If you would rather not join, ignore this mail. For no more mail at all, reply "stop".'),
        ]
        subject = msg("An invitation to {club}", club=self.club)
        button = ReadyReply(msg("Join the club"), "yes")
        return Report(paragraphs, subject, button=button, small_print=small_print)


class BecameMember(Event):
    name: str
    added_to: str | None = None  # the club, if it was the operator's doing

    def report(self) -> Report:
        told = (
            msg(
                "You have been added to {club}, to play {games} by email.", club=self.added_to, games=_games()
            )
            if self.added_to
            else msg("You are now a member.")
        )
        paragraphs = [
            told,
            msg(
                'You play as {name}. To change that, reply "name" and the name that you want.', name=self.name
            ),
            msg(
                'To begin, reply "seek {game}" to play whoever else wants to, or "challenge bot {game}" '
                'to play the computer at once. For all commands, reply "help all". '
                'For no more mail, reply "stop".',
                game=next(iter(notation.GAMES)),
            ),
        ]
        return Report(paragraphs, msg("Welcome to the club"))


class RemovedFromClub(Event):
    club: str
    resigned_games: int

    def report(self) -> Report:
        removed = msg(
            "The operator has removed you from {club}, so you will get no more mail.", club=self.club
        )
        resigned = plural(
            "{count} running game was resigned.", "{count} running games were resigned.", self.resigned_games
        )
        return Report(
            [removed, resigned] if self.resigned_games else [removed], msg("Your membership has ended")
        )


class Announced(Event):
    """Brings a player the operator's announcement to the whole club."""

    club: str
    subject: str
    lines: list[str]

    def report(self) -> Report:
        headline = msg("News from {club}", club=self.club)
        subject = verbatim(f"{MARGIN} {self.subject}")
        closing = msg(
            'This went to all players, and a reply does not reach its writer. For no more mail, reply "stop".'
        )
        lines = [verbatim(f"{MARGIN} {line}") for line in self.lines]
        return Report(
            lines,
            sentences(headline, subject if self.subject else None),
            headline=headline,
            small_print=[closing],
        )


def _games() -> Message:
    return all_of(game.title for game in notation.GAMES.values())
