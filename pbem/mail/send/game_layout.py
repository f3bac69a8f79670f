"""The part of a mail that shows a game: a line on what happened, the board, and then what to do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from notation import Side
from notation.messages import Message, msg, sentences
from pbem.mail.send import blocks
from pbem.mail.send.blocks import Block, Paragraph, PlayLink, Rows, Tone
from pbem.play.events import Event, Placement
from pbem.play.games.events import (
    GameEvent,
    OfferMade,
    TurnPlayed,
)
from pbem.play.notices import status_words
from pbem.play.notices.game_status import GameView
from pbem.play.report import Diagram, Link


@dataclass
class GameLayout:
    above: list[Block] = field(default_factory=list)
    board: list[Block] = field(default_factory=list)
    below: list[Block] = field(default_factory=list)
    button: Link | PlayLink | None = None
    after_button: list[Block] = field(default_factory=list)


def arrange(view: GameView, happened: list[Event], is_for_newcomer: bool) -> GameLayout:
    game, layout = view.game, GameLayout(button=_button(view))
    news, talk, asides = (
        _told(view, happened, each) for each in (Placement.NEWS, Placement.TALK, Placement.ASIDE)
    )
    if not game.is_running:
        news.insert(0, status_words.result(game))
    layout.above = [Paragraph(sentences(*news))] if news else []
    layout.above += map(Rows, status_words.asked_for(view))
    layout.board = list(_board(view, is_for_newcomer))
    is_told = any(isinstance(event, TurnPlayed) and [event.turn] == view.turns[-1:] for event in happened)
    if not view.preview and (last := status_words.last_turn(view, is_told)):
        layout.board.append(Paragraph(last, Tone.SMALL))
    layout.below = [Paragraph(words, Tone.TALK) for words in talk]
    if view.reader is not None and game.is_running:
        made = [each.tell(game, view.reader) for each in happened if isinstance(each, OfferMade)]
        choices = status_words.choices(view, view.reader, made[-1] if made else None)
        place = layout.above if made and not news else layout.below  # the offer is then the news
        place += (Paragraph(words, Tone.NOTICE) for words in choices)
        if view.waits_for_reader and (deadline := status_words.deadline(view)):
            layout.below.append(Paragraph(deadline))
    layout.after_button = [Paragraph(words, Tone.SMALL) for words in asides]
    return layout


def closing(view: GameView, is_for_newcomer: bool) -> Iterator[Message]:
    """For a mail that shows this game alone."""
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


def _told(view: GameView, happened: Sequence[Event], placement: Placement) -> list[Message]:
    """Returns the sentences for one place in the mail, without those that the rest of it implies."""
    told: list[Message | None] = []
    for event in (each for each in happened if each.placement is placement):
        if not isinstance(event, GameEvent):
            told += event.report().paragraphs
        elif not event.is_implied(view.game):
            told.append(event.tell(view.game, view.reader))
    return list(filter(None, told))


def _board(view: GameView, is_for_newcomer: bool) -> Iterator[Block]:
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
    yield blocks.board(Diagram(position, view.reader or Side.WHITE, last), view, is_for_newcomer)


def _button(view: GameView) -> Link | PlayLink | None:
    game = view.game
    if view.waits_for_reader:
        return PlayLink(msg("Make your move"), view)
    if view.reader is not None and game.offer_for(view.reader):
        return PlayLink(msg("Give your answer"), view)

    return None
