"""A mail's first words, which an inbox shows. They stand outside its markers, so they hold no turn."""

from notation import Side
from notation.messages import Message, msg, plural
from pbem.play import times
from pbem.play.clocks import clocks
from pbem.play.games.events import GameStarted, Said, TurnPlayed
from pbem.play.games.games import Status
from pbem.play.notices.game_status import GameView
from pbem.play.notices.notices import MailKind, Notice


def of_refusal(view: GameView | None) -> Message:
    return msg("Nothing was played") if view and view.waits_for_reader else msg("Nothing was done")


def of_game(notice: Notice, view: GameView) -> Message:
    game, reader = view.game, view.reader
    if view.preview:
        return msg("Only a preview")
    if reader is None:
        return _for_watcher(view)
    name = game.player(reader.other).name
    has_words = any(isinstance(event, Said) and event.side is not reader for event in notice.events)
    if not game.is_running:
        return (
            msg("A message from {name}", name=name)
            if has_words and notice.kind == MailKind.INFO
            else _result(view, reader)
        )
    if view.waits_for_reader and notice.kind == MailKind.REMINDER:
        return msg("Still your move against {name}", name=name)
    if view.waits_for_reader:
        return msg("Your move against {name}", name=name)
    if game.offer_for(reader):
        return msg("{name} has a question for you", name=name)
    if any(isinstance(event, TurnPlayed) and event.side is reader for event in notice.events):
        return msg("Your move is in, and {name} is next", name=name)
    if any(isinstance(event, GameStarted) for event in notice.events):
        return msg("Your game has begun, and {name} goes first", name=name)
    return msg("A message from {name}", name=name) if has_words else msg("Waiting for {name}", name=name)


def _result(view: GameView, reader: Side) -> Message:
    game, name = view.game, view.game.player(reader.other).name
    if game.status is Status.CANCELLED:
        return msg("Your game with {name} was cancelled", name=name)
    if game.result == reader.wins:
        return msg("You won against {name}", name=name)
    if game.result == reader.other.wins:
        return msg("You lost to {name}", name=name)
    return msg("Your game with {name} is drawn", name=name)


def _for_watcher(view: GameView) -> Message:
    names = {"white": view.game.white.name, "black": view.game.black.name}
    if view.game.is_running:
        return msg("News of {white} vs {black}", **names)
    return msg("{white} vs {black} is over", **names)


def under_game(view: GameView) -> Message:
    """The second line: which game, and how urgent."""
    game, clock = view.game, view.clock
    values = {"game": game.rules.title, "number": str(game.id)}
    if view.waits_for_reader and game.clock and clock and clock.left > clocks.NO_TIME:
        return msg("{game} game {number} · {time} left", time=times.span(clock.left), **values)
    return msg("{game} game {number}", **values)


def of_several(notice: Notice) -> Message:
    if notice.kind == MailKind.RECEIPT:
        return plural(
            "Your move in {count} game is in", "Your moves in {count} games are in", len(notice.parts)
        )
    count = sum(part.tells_to_move for part in notice.parts)
    if notice.kind == MailKind.REMINDER:
        return plural("{count} game still waits for you", "{count} games still wait for you", count)
    if count:
        return plural("{count} game waits for your move", "{count} games wait for your move", count)
    return msg("Today's news")
