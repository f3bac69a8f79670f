"""The part of a mail that shows a game: its headline, what happened, the board, and what to do next."""

from collections.abc import Iterator, Sequence

import notation
from notation import Side
from notation.messages import Message, msg, sentences
from pbem.mail.send import blocks
from pbem.mail.send.blocks import Block, Paragraph, PlayLink, Tone
from pbem.play import times
from pbem.play.clocks import clocks
from pbem.play.events import Event, Placement
from pbem.play.games.events import GameEvent, GameStarted, OfferMade, Said, TurnPlayed
from pbem.play.games.games import Status
from pbem.play.notices import status_words
from pbem.play.notices.game_status import GameView
from pbem.play.notices.notices import MailKind, Notice
from pbem.play.report import Diagram


def headline(notice: Notice, view: GameView) -> Message:
    """Returns the first line of a game's mail, such as "Your move against Ada".

    It stands outside the mail's quote markers, so it must never hold a turn.
    """
    game, reader = view.game, view.reader
    if view.preview:
        return msg("Only a preview")
    if reader is None:
        return _watcher_headline(view)
    name = game.player(reader.other).name
    has_words = any(isinstance(event, Said) and event.side is not reader for event in notice.events)
    if not game.is_running:
        return (
            msg("A message from {name}", name=name)
            if has_words and notice.kind == MailKind.INFO
            else _result_headline(view, reader)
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


def _result_headline(view: GameView, reader: Side) -> Message:
    game, name = view.game, view.game.player(reader.other).name
    if game.status is Status.CANCELLED:
        return msg("Your game with {name} was cancelled", name=name)
    if game.result == reader.wins:
        return msg("You won against {name}", name=name)
    if game.result == reader.other.wins:
        return msg("You lost to {name}", name=name)
    return msg("Your game with {name} is drawn", name=name)


def _watcher_headline(view: GameView) -> Message:
    names = {"white": view.game.white.name, "black": view.game.black.name}
    if view.game.is_running:
        return msg("News of {white} vs {black}", **names)
    return msg("{white} vs {black} is over", **names)


def subline(view: GameView) -> Message:
    """Returns the line under the headline: which game it is, and the reader's time left."""
    game, clock = view.game, view.clock
    values = {"game": game.rules.title, "number": str(game.id)}
    if view.waits_for_reader and game.clock and clock and clock.left > clocks.NO_TIME:
        return msg("{game} game {number} · {time} left", time=times.span(clock.left), **values)
    return msg("{game} game {number}", **values)


def body(
    view: GameView,
    happened: list[Event],
    is_for_newcomer: bool = False,
    has_board: bool = True,
    rings: Sequence[str] = (),
) -> Iterator[Block]:
    """Yields the blocks that come before a game's button: its news, its board, talk, and what to do.

    `rings` are tiles to ring on the board.
    """
    game, news, choices = view.game, _sentences(view, happened, Placement.NEWS), []
    talk = [Paragraph(words, Tone.TALK) for words in _sentences(view, happened, Placement.TALK)]
    if all(each.placement is not Placement.NEWS for each in happened):  # the words are then the news
        yield from talk
        talk = []
    if not game.is_running:
        news.insert(0, status_words.result(game, view.reader))
    offers = [each.tell(game, view.reader) for each in happened if isinstance(each, OfferMade)]
    if view.reader is not None and game.is_running:
        choices = [
            Paragraph(words, Tone.NOTICE)
            for words in status_words.choices(view, view.reader, offers[-1] if offers else None)
        ]
    if news:
        yield Paragraph(sentences(*news))
    yield from status_words.asked_for(view)
    if offers and not news:  # the offer is then the news
        yield from choices
        choices = []
    if has_board:
        yield from _board(view, happened, is_for_newcomer, rings)
    yield from talk
    yield from choices
    if view.waits_for_reader and (deadline := status_words.deadline(view)):
        yield Paragraph(deadline)


def button(view: GameView) -> PlayLink | None:
    """Returns the button to move or to answer an offer, or None if the reader has neither to do."""
    if view.waits_for_reader:
        return PlayLink(msg("Make your move"), view)
    if view.reader is not None and view.game.offer_for(view.reader):
        return PlayLink(msg("Give your answer"), view)
    return None


def asides(view: GameView, happened: list[Event]) -> list[Block]:
    """Returns the minor news of a game, as small print for below its button."""
    return blocks.small_print(_sentences(view, happened, Placement.ASIDE))


def closing(view: GameView, is_for_newcomer: bool) -> Iterator[Message]:
    """Yields the small print on what the reader can reply, for a mail that shows only this game."""
    game = view.game
    if not game.is_running:
        yield msg("The record is attached.")
        if view.reader is not None:
            yield msg('For another game with the colours swapped, reply "rematch".')
    elif view.reader is None:
        yield sentences(
            status_words.standing(game), msg('To stop watching, reply "unwatch {number}".', number=game.id)
        )
    else:
        yield from status_words.how_to_move(view, is_for_newcomer)


def _sentences(view: GameView, happened: Sequence[Event], placement: Placement) -> list[Message]:
    """Returns the events of one placement in words, without those that the game's state implies."""
    told: list[Message | None] = []
    for event in (each for each in happened if each.placement is placement):
        if not isinstance(event, GameEvent):
            told += event.report().paragraphs
        elif not event.is_implied(view.game):
            told.append(event.tell(view.game, view.reader))
    return list(filter(None, told))


def _board(
    view: GameView, happened: list[Event], is_for_newcomer: bool, rings: Sequence[str]
) -> Iterator[Block]:
    """Yields the board, with the previewed turns described above it or the last turn below it."""
    game, position = view.game, view.game.position
    last = game.previous.parse(view.turns[-1]) if game.previous else None
    if view.preview:
        yield Paragraph(
            msg("The board below is only a preview. None of these turns has been played:"), Tone.NOTICE
        )
    for text in view.preview:
        last, after = position.step(text)
        yield Paragraph(
            msg("In the preview, {turn}: {description}", turn=text, description=position.describe(last))
        )
        position = after
    yield blocks.board(Diagram(position, view.reader or Side.WHITE, last, rings=rings), view, is_for_newcomer)
    played = [event for event in happened if isinstance(event, TurnPlayed)]
    is_told = any([event.turn] == view.turns[-1:] for event in played)
    if not view.preview and (words := status_words.last_turn(view, is_told)):
        yield Paragraph(sentences(*_answered_turns(view, played), words), Tone.SMALL)


def _answered_turns(view: GameView, played: list[TurnPlayed]) -> Iterator[Message]:
    """Yields the reader's own turn in words if this mail brings its answer too, to show how it was read."""
    for each in played[-2:-1]:
        if each.side is view.reader and each.fen_before:
            before = notation.position(view.game.variant, each.fen_before)
            yield before.describe_to_mover(before.parse(each.turn))
