"""The events and refusals of a club, in words."""

import notation
from notation.messages import Message, all_of, msg, plural, sentences, verbatim
from pbem.messages.report import ReadyReply, Report
from pbem.play import club as c
from pbem.play.club import Obstacle
from pbem.play.events import Event
from pbem.play.game_status import GameView
from pbem.play.refusals import Refusal
from pbem.store.play.games import StoredGame

# Before the operator's words. What follows it is never read in a reply, even one that lacks our markers.
MARGIN = "¦"


def report(event: Event, view: GameView | None) -> Report | None:
    """None for an event of another kind."""
    match event:
        case c.GameCorrected() if view:
            return Report(_corrected(event, view.game))
        case c.InvitedToClub():
            return _invitation(event)
        case c.BecameMember(name, added_to):
            return _welcome(name, added_to)
        case c.RemovedFromClub(club, count):
            removed = msg(
                "The operator has removed you from {club}, so you will get no more mail.", club=club
            )
            resigned = plural(
                "{count} running game was resigned.", "{count} running games were resigned.", count
            )
            return Report([removed, resigned] if count else [removed], msg("Your membership has ended"))
        case c.Announced():
            return _announcement(event)
        case c.ForTheContact(subject, text):
            return Report([verbatim(text)], verbatim(subject))
    return None


def _corrected(event: c.GameCorrected, game: StoredGame) -> list[Message]:
    if game.is_running:
        told = msg("The operator has reopened this game, and it goes on from where it ended.")
    elif game.result == "*":
        told = msg("The operator has cancelled this game.")
    elif event.by_organiser:
        told = msg(
            "The tournament's organiser has changed this game's result to {result}.", result=game.result
        )
    else:
        told = msg("The operator has changed this game's result to {result}.", result=game.result)
    former = msg("The earlier result, {result}, no longer counts.", result=event.former_result)
    return [told] if event.former_result == "*" else [told, former]


def _games() -> Message:
    return all_of(game.title for game in notation.GAMES.values())


def _invitation(event: c.InvitedToClub) -> Report:
    named = (
        msg("Your games will be public, under the name {name}, which you can change.", name=event.name)
        if event.name
        else msg("Your games will be public, under the name that your mail app sends.")
    )
    paragraphs = [
        msg("You are invited to join {club}, and play {games} by email.", club=event.club, games=_games()),
        msg("There is nothing to install, and each mail shows the board and how to move."),
    ]
    small_print = [
        sentences(named, msg("Your address is never shown.")),
        msg('If you would rather not join, ignore this mail. For no more mail at all, reply "stop".'),
    ]
    subject, button = msg("An invitation to {club}", club=event.club), ReadyReply(msg("Join the club"), "yes")
    return Report(paragraphs, subject, button=button, small_print=small_print)


def _welcome(name: str, added_to: str | None) -> Report:
    told = (
        msg("You have been added to {club}, to play {games} by email.", club=added_to, games=_games())
        if added_to
        else msg("You are now a member.")
    )
    paragraphs = [
        told,
        msg('You play as {name}. To change that, reply "name" and the name that you want.', name=name),
        msg(
            'To begin, reply "seek {game}" to play whoever else wants to, or "challenge bot {game}" to play '
            'the computer at once. For all commands, reply "help". For no more mail, reply "stop".',
            game=next(iter(notation.GAMES)),
        ),
    ]
    return Report(paragraphs, msg("Welcome to the club"))


def _announcement(event: c.Announced) -> Report:
    headline = msg("News from {club}", club=event.club)
    subject = verbatim(f"{MARGIN} {event.subject}")
    closing = msg(
        'This went to all players, and a reply does not reach its writer. For no more mail, reply "stop".'
    )
    lines = [verbatim(f"{MARGIN} {line}") for line in event.lines]
    return Report(
        lines,
        sentences(headline, subject if event.subject else None),
        headline=headline,
        small_print=[closing],
    )


def explain(refusal: Refusal) -> Message | None:
    match refusal:
        case c.MembersOnly():
            return msg(
                "Only members can play here, and your address is not a member's. "
                "To join, ask the person who runs the club."
            )
        case c.NotAMember(address):
            return msg(
                "Only members can play here, and {address} is not a member's address. "
                "The person who runs the club can invite them.",
                address=address,
            )
        case c.ResultStands(number, "*"):
            return msg("Game {number} is over, and cancelled already.", number=number)
        case c.ResultStands(number, result):
            return msg(
                "Game {number} is over, and has the result {result} already.", number=number, result=result
            )
        case c.GameIsImported(number):
            return msg("Game {number} was imported, and its record is kept as it came.", number=number)
        case c.CannotReopen(number, Obstacle.RUNNING):
            return msg("Game {number} is still running.", number=number)
        case c.CannotReopen(number, Obstacle.OVER_ON_THE_BOARD):
            return msg(
                "Game {number} ended by the rules, so there is no turn left to play. "
                "It can still be given another result, or cancelled.",
                number=number,
            )
        case c.CannotReopen(number):
            return msg("Game {number} cannot go on, as one of its players has no account.", number=number)
    return None
