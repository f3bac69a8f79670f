"""Reviews and hints in words. What is proved is stated, and the rest is called the computer's opinion."""

import notation
from notation import Line, Position, Side
from notation.engine.review import Grade, Mark, Review
from notation.messages import Message, msg, plural, sentences, verbatim
from pbem.messages.report import Diagram, Link, Report
from pbem.play.events import Event
from pbem.play.game_status import GameView
from pbem.play.refusals import Refusal
from pbem.play.study.review_events import (
    HintMustWait,
    ImportIsNotReviewed,
    NoOpinionWhileRunning,
    NothingToReview,
    PositionInPlay,
    ReviewComing,
    TurningPoints,
    TurnSuggested,
)

GLYPHS = {Grade.INACCURACY: "?!", Grade.MISTAKE: "?", Grade.BLUNDER: "??"}


def report(event: Event, view: GameView | None) -> Report | None:
    """None for an event of another kind."""
    match event:
        case TurningPoints():
            return _turning_points(event)
        case ReviewComing(number):
            coming = msg(
                "The review of game {number} is not ready yet. It will be sent to you as soon as it is.",
                number=number,
            )
            return Report([coming], msg("The review of game {number} is on its way", number=number))
        case TurnSuggested():
            return _hint(event)
        case HintMustWait():
            return Report([msg('It is the bot\'s turn. Reply "hint" to the mail that brings its answer.')])
    return None


def explain(refusal: Refusal) -> Message | None:
    match refusal:
        case NoOpinionWhileRunning(number, is_against_bot=True):
            return msg(
                "Game {number} is still running, and is reviewed when it ends. "
                'Until then you can ask for a "hint".',
                number=number,
            )
        case NoOpinionWhileRunning(number):
            return msg(
                "Game {number} is a running game between people, so the computer gives no opinion on it. "
                "It is reviewed when it ends.",
                number=number,
            )
        case PositionInPlay(number):
            return msg(
                "The same position stands in game {number}, a running game between people, "
                "so the computer gives no opinion on it now.",
                number=number,
            )
        case NothingToReview(number):
            return msg(
                "Game {number} has no review. Only a game with a result and at least one turn gets one.",
                number=number,
            )
        case ImportIsNotReviewed(number):
            return msg(
                "Game {number} was imported, so its review is not sent by mail. "
                "Its page on the site has a reviewed record to download.",
                number=number,
            )
    return None


def annotate(game: Line, review: Review) -> None:
    """Add each mark's glyph, comment and better line, beside any notes that a turn has. None comes twice."""
    for mark in review.marks:
        better = Line(notation.position(game.start.variant, mark.fen), game.depth + 1)
        for turn in mark.better:
            better.play(turn)
        notes = game.notes.setdefault(mark.ply, [])
        if mark.grade not in notes:
            notes.insert(0, int(mark.grade))
        if (comment := verdict(mark)) not in notes:
            notes.append(comment)
        if not any(isinstance(note, Line) and note.turns == better.turns for note in notes):
            notes.append(better)


def numbered(position: Position, turn: str) -> str:
    """As in a record: `12. Ud1-d3`, or for Black `12... Ud7-d5`."""
    return f"{position.move_number}{'...' if position.side else '.'} {turn}"


def verdict(mark: Mark) -> Message:
    """What is wrong with a marked turn."""
    side, better = mark.side, mark.better[0]
    allowed = _allowed(mark.allowed, side.other, mark.reply) if mark.allowed else None
    if mark.missed:
        return sentences(_missed(mark.missed, side, better), allowed)
    if allowed is None:
        return sentences(
            _opinion(mark.grade, better),
            msg("The computer would answer {played} with {turn}.", played=mark.turn, turn=mark.reply),
        )
    if mark.allowed == 1:
        return sentences(allowed, msg("{turn} would have prevented that.", turn=better))
    return sentences(allowed, msg("In the computer's opinion {turn} was better.", turn=better))


def _missed(turns: int, side: Side, turn: str) -> Message:
    if turns == 1:
        return msg("{side} could have won in one with {turn}.", side=side.label, turn=turn)
    if turns == 2:
        return msg(
            "{side} could have won in two with {turn}, against any defence.", side=side.label, turn=turn
        )
    return msg("{side} could have won in three with {turn}, against any defence.", side=side.label, turn=turn)


def _allowed(turns: int, side: Side, turn: str) -> Message:
    if turns == 1:
        return msg("This lets {side} win in one with {turn}.", side=side.label, turn=turn)
    if turns == 2:
        return msg(
            "This lets {side} win in two with {turn}, against any defence.", side=side.label, turn=turn
        )
    return msg("This lets {side} win in three with {turn}, against any defence.", side=side.label, turn=turn)


def _opinion(grade: Grade, better: str) -> Message:
    if grade is Grade.BLUNDER:
        return msg("In the computer's opinion this is a blunder, and {turn} was much better.", turn=better)
    if grade is Grade.MISTAKE:
        return msg("In the computer's opinion this is a mistake, and {turn} was better.", turn=better)
    return msg(
        "In the computer's opinion this is an inaccuracy, and {turn} was a little better.", turn=better
    )


def _turning_points(event: TurningPoints) -> Report:
    number, count = event.number, len(event.marks)
    opening = (
        plural(
            "Here is the turning point of game {number}, as the computer sees it.",
            "Here are the {count} turning points of game {number}, as the computer sees them.",
            count,
            number=number,
        )
        if count
        else msg("The computer found no mistake in game {number}, so it has no turning point.", number=number)
    )
    return Report(
        [opening],
        msg("The review of game {number}", number=number),
        diagrams=[_turning_point(event, mark) for mark in event.marks],
        button=Link(msg("See the whole review"), f"/games/{number}#review"),
    )


def _turning_point(event: TurningPoints, mark: Mark) -> Diagram:
    """The board before the turn, where both it and the better one can be followed."""
    position = notation.position(event.variant, mark.fen)
    played, better = position.parse(mark.turn), position.parse(mark.better[0])
    caption = msg(
        "The board before {side} played {turn}",
        side=position.side.label,
        turn=verbatim(numbered(position, mark.turn) + GLYPHS[mark.grade]),
    )
    notes = [
        sentences(position.describe(played), verdict(mark)),
        msg(
            "The better turn, {turn}: {description}",
            turn=mark.better[0],
            description=position.describe(better),
        ),
    ]
    if len(mark.better) > 1:
        notes.append(msg("Play might then go on with {turns}.", turns=" ".join(mark.better[1:])))
    return Diagram(position, event.viewer, caption=caption, notes=notes)


def _hint(event: TurnSuggested) -> Report:
    position = notation.position(event.variant, event.fen)
    turn, after = position.step(event.turn)
    advice = (
        msg("You can win in one with {turn}.", turn=event.turn)
        if after.outcome()
        else msg("In the computer's opinion {turn} is your best turn.", turn=event.turn)
    )
    shown = Diagram(
        after,
        position.side,
        turn,
        msg("The board as it would be after {turn}", turn=event.turn),
        [position.describe(turn)],
    )
    return Report(
        [advice, msg("Nothing has been played. Reply with this turn, or with any other.")],
        diagrams=[shown],
        headline=msg("A hint for your turn"),
    )
