"""Arranges a notice as the blocks that the text and the HTML template both show."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import notation
from notation import Picture, Position, Side, Turn
from notation.messages import Message, all_of, msg, shortened
from pbem.mail.commands import VERBS
from pbem.messages import events, game_status, games, questions, refusals
from pbem.messages.report import Report, Table
from pbem.play.game_status import GameSummary, GameView
from pbem.play.matchmaking.terms import start_position
from pbem.play.notices import Kind, Notice, Question

_LONGEST_SHOWN = 44  # of a `say` that was carried out


@dataclass(frozen=True)
class Board:
    rules: notation.Game
    text: str
    picture: Picture
    caption: Message | None = None


@dataclass
class Layout:
    subject: Message
    opening: list[Message]
    lines_read: list[str]
    answers: list[Table]
    rules: list[str]
    options: list[Board] = field(default_factory=list)  # the board after each turn that is asked about
    state: list[Message] = field(default_factory=list)
    board: Board | None = None
    details: list[Table] = field(default_factory=list)
    closing: list[Message] = field(default_factory=list)
    view: GameView | None = None  # for the links


def arrange(notice: Notice) -> Layout:
    reports = _reports(notice)
    layout = Layout(
        _subject(notice, reports),
        [paragraph for report in reports for paragraph in report.paragraphs],
        notice.lines_read,
        [table for report in reports for table in report.tables],
        notice.rules,
    )
    if notice.view:
        _add_game(layout, notice.view)
    elif notice.invitation:
        terms = notice.invitation.terms
        layout.board = _board(start_position(terms), Side(terms.colour == "white"), None)
    if notice.question and notice.question.game:
        layout.options = list(_boards_after(notice.question, notice.question.game))
    for diagram in (each for report in reports for each in report.diagrams):
        board = _board(diagram.position, diagram.viewer, diagram.last)
        layout.options.append(replace(board, caption=diagram.caption))
        layout.closing += diagram.notes
    if layout.options and layout.board:
        layout.board = replace(layout.board, caption=msg("The board as it stands"))
    if notice.commands:
        layout.closing.append(
            msg(
                "Carried out from your mail: {commands}",
                commands="; ".join(
                    shortened(each, _LONGEST_SHOWN) if each.startswith("say ") else each
                    for each in notice.commands
                ),
            )
        )
    return layout


def _reports(notice: Notice) -> list[Report]:
    reports = [events.report(event, notice.view) for event in notice.events]
    if notice.refusal:
        told = [refusals.explain(notice.refusal), msg("Nothing in your mail was carried out.")]
        reports.insert(0, Report(told, msg("Nothing was done")))
    if notice.question:
        summaries = {name: verb.summary for name, verb in VERBS.items() if verb.summary}
        reports.append(questions.ask(notice.question, summaries, is_repeated=notice.kind is not Kind.CONFIRM))
    if notice.shows_help:
        reports.append(_help())
    if notice.rules:
        titles = all_of(notation.GAMES[name].title for name in notice.rules)
        reports.append(Report([], msg("The rules of {games}", games=titles)))
    if notice.invitation:
        reports.append(questions.invite(notice.invitation))
    return reports


def _subject(notice: Notice, reports: list[Report]) -> Message:
    if notice.view:
        return games.title(notice.view.game, notice.view.game.subject_names)
    return next(
        filter(None, (report.subject for report in reversed(reports))), msg("The answer to your mail")
    )


def _help() -> Report:
    paragraphs = [
        msg(
            "You can play {games} here with nothing but email.",
            games=all_of(game.title for game in notation.GAMES.values()),
        ),
        msg(
            'To begin, send a line such as "challenge bo@example.net evoq" with the address of a friend, '
            'or "challenge bot evoq" to play the computer at once. '
            "From then on, reply to the newest mail of a game and type your turn. "
            "Put each command on a line of its own. Letter case does not matter."
        ),
        msg('In any other mail, a command can name its game, as in "game 12: resign".'),
    ]
    tables = [
        Table(
            title,
            [
                # The dash keeps a row such as "say TEXT" from being a command when it is quoted.
                (msg("- {usage}", usage=verb.usage or verb.name), verb.summary)
                for verb in VERBS.values()
                if verb.summary and verb.is_about_a_game == in_game
            ],
        )
        for title, in_game in ((msg("In a reply to a game's mail"), True), (msg("Other commands"), False))
    ]
    return Report(paragraphs, msg("How to play by email"), tables)


def _board(position: Position, viewer: Side, last: Turn | None) -> Board:
    return Board(notation.GAMES[position.variant], position.text(viewer), position.picture(viewer, last))


def _boards_after(question: Question, shown: GameSummary) -> Iterator[Board]:
    for text in dict.fromkeys(option.turn for option in question.options if option.turn):
        turn, after = shown.game.position.step(text)
        board = _board(after, shown.reader or Side.WHITE, turn)
        yield replace(board, caption=msg("The board as it would be after {turn}", turn=text))


def _add_game(layout: Layout, view: GameView) -> None:
    game, position = view.game, view.game.position
    last = game.previous.parse(view.turns[-1]) if game.previous else None
    layout.view = view
    layout.answers += game_status.asked_for(view)
    layout.state += game_status.prompts(view)
    if view.preview:
        layout.state.append(msg("The board below is only a preview. None of these turns has been played:"))
    for text in view.preview:
        last, after = position.step(text)
        layout.state.append(
            msg("In the preview, {turn}: {description}", turn=text, description=position.describe(last))
        )
        position = after
    layout.board = _board(position, view.reader or Side.WHITE, last)
    layout.details.append(game_status.details(view, position))
    if game.is_running and view.reader is None:
        layout.closing.append(msg('To stop watching, reply "unwatch {number}".', number=game.id))
    elif game.is_running:
        layout.closing.append(
            msg(
                'You can also reply "moves" for the legal turns, "say" and a word for your opponent, "draw", '
                '"resign", or "help" for all commands.'
            )
        )
