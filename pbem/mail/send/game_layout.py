"""The part of a mail that shows a game: a line on what happened, the board, and then what to do."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from notation import Side
from notation.messages import Message, msg, sentences
from pbem.mail.send import blocks
from pbem.mail.send.blocks import Block, Paragraph, PlayLink, Rows, Tone
from pbem.messages import events, game_status, games
from pbem.messages.report import Diagram, Link
from pbem.play import events as e
from pbem.play.events import Ending, Event, GameEvent
from pbem.play.game_status import GameView
from pbem.store.play.games import Status

# The sentence on how the game stands says no less than these.
_PLAIN_ENDINGS = (
    Ending.RESIGNED,
    Ending.OUT_OF_TIME,
    Ending.DRAW_ACCEPTED,
    Ending.DRAW_CLAIMED,
    Ending.DECIDED,
)


@dataclass
class GameLayout:
    above: list[Block] = field(default_factory=list)
    board: list[Block] = field(default_factory=list)
    below: list[Block] = field(default_factory=list)
    button: Link | PlayLink | None = None
    after_button: list[Block] = field(default_factory=list)


def is_beside_the_board(event: Event) -> bool:
    """Other events have reports of their own, which come before it."""
    return isinstance(event, GameEvent | e.WordsLeftOut | e.LimitAhead | e.Missed)


def arrange(view: GameView, happened: list[Event], is_for_newcomer: bool) -> GameLayout:
    game, layout = view.game, GameLayout(button=_button(view))
    news, talk, asides = _sorted(view, happened)
    if not game.is_running:
        news.insert(0, game_status.result(game))
    layout.above = [Paragraph(sentences(*news))] if news else []
    layout.above += map(Rows, game_status.asked_for(view))
    layout.board = list(_board(view, is_for_newcomer))
    is_told = any(isinstance(event, e.TurnPlayed) and [event.turn] == view.turns[-1:] for event in happened)
    if not view.preview and (last := game_status.last_turn(view, is_told)):
        layout.board.append(Paragraph(last, Tone.SMALL))
    layout.below = [Paragraph(words, Tone.TALK) for words in talk]
    if view.reader is not None and game.is_running:
        made = [events.report(each, view).paragraphs[0] for each in happened if isinstance(each, e.OfferMade)]
        choices = game_status.choices(view, view.reader, made[-1] if made else None)
        place = layout.above if made and not news else layout.below  # the offer is then the news
        place += (Paragraph(words, Tone.NOTICE) for words in choices)
        if view.waits_for_reader and (deadline := game_status.deadline(view)):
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
            games.standing(game), msg('To stop watching, reply "unwatch {number}".', number=game.id)
        )
    else:
        yield from game_status.how_to_move(view, is_for_newcomer)


def _sorted(view: GameView, happened: list[Event]) -> tuple[list[Message], list[Message], list[Message]]:
    """The news, people's words, and asides. What the rest of the mail says anyway is left out."""
    game, news, talk, asides = view.game, list[Message](), list[Message](), list[Message]()
    for event in happened:
        told = events.report(event, view).paragraphs
        match event:
            case e.Said():
                talk += told
            case e.GameStarted() | e.RatingsChanged() | e.LinesTried() | e.WordsLeftOut() | e.LimitAhead():
                asides += [sentences(*told)]
            case e.GameEnded(ending) if ending in _PLAIN_ENDINGS and not game.is_running:
                pass
            case e.OfferMade(_, offer) if offer == game.offer:
                pass
            case e.Reminded() if game.clock:
                pass
            case _:
                news += told
    return news, talk, asides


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
    if game.status is Status.FINISHED and game.ply:
        return Link(msg("See where the game turned"), f"/games/{game.id}#review")
    return None
