"""Runs a mail's commands, or tries them out and puts a question about them to the sender."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from notation.messages import all_of, msg, shortened
from pbem.mail.commands.account import DELETE, days_until_back
from pbem.mail.commands.talk import SAY, WORDS
from pbem.mail.commands.turns import ACCEPT, DECLINE, MOVE, UNDO
from pbem.mail.commands.verb import Command, Needs, Trait
from pbem.mail.feature import Repertoire
from pbem.mail.pipeline import targets
from pbem.mail.pipeline.forecast import Forecast
from pbem.mail.understanding import Meaning
from pbem.play.actions import following
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import BadInput, Refusal
from pbem.play.games import typed_turns
from pbem.play.notices import requests
from pbem.play.notices.notices import Option, Question
from pbem.play.notices.requests import Request, StoredCommand
from pbem.play.queues.keys import Scope, masked


def run_all(
    work: UnitOfWork, repertoire: Repertoire, commands: Sequence[Command], forecast: Forecast | None = None
) -> None:
    """Runs a mail's commands in a safe order, and lists them in the answer.

    A `forecast` is told of each one that has run.
    """
    work.introduction = None
    # Talk checks for itself, as any mail will do for it once the game is over.
    if any(command.verb.changes and command.verb not in (SAY, WORDS) for command in commands):
        work.require_current()
    _check_they_go_together(commands)
    for command in sorted(_with_one_turn(work, commands), key=lambda command: command.verb.stage):
        if command.verb.needs is Needs.OFFER and work.scope.is_only_a_topic:
            command = repertoire.handler_of(work.scope.topic).answer_command(command)
        understood = command.verb.run(work, command)
        if understood != "":
            work.answer.notice.commands.append(
                command.naming_its_game(understood) if understood else str(command)
            )
        if forecast:
            forecast.note(command, was_left_out=understood == "")
    if work.game and (work.is_outdated or any(each.verb.has(Trait.KEEPS_BOARD) for each in commands)):
        following.show(work, work.game.id)


def _check_they_go_together(commands: Sequence[Command]) -> None:
    verbs = {command.verb for command in commands}
    if len(commands) > 1 and DELETE in verbs:
        raise BadInput(msg('Send "delete account" in a mail of its own.'))
    if {UNDO, MOVE} <= verbs:
        raise BadInput(msg('Send "undo" without a turn, so that it is clear which turn you mean.'))
    if {ACCEPT, DECLINE} <= verbs:
        raise BadInput(msg('Your mail has both "accept" and "decline". Send just one.'))


def _with_one_turn(work: UnitOfWork, commands: Sequence[Command]) -> Sequence[Command]:
    """Drops the repeats of a turn, however it was written each time. Refuses two different turns."""
    moves = [command for command in commands if command.verb is MOVE]
    if len(moves) < 2 or work.game is None:
        return commands
    game, meant = work.game, set()
    for move in moves:
        turn = move.arguments
        with suppress(Refusal):
            turn = str(typed_turns.read_turn(game, game.side_of(work.player), turn))
        meant.add(turn)
    if len(meant) > 1:
        found = all_of(msg('"{text}"', text=shortened(move.arguments, 40)) for move in moves)
        raise BadInput(
            msg("More than one line of your mail looks like a turn: {lines}. Send just one.", lines=found)
        )
    return [command for command in commands if command not in moves[1:]]


def ask(
    work: UnitOfWork,
    repertoire: Repertoire,
    readings: Sequence[list[Command]],
    display_name: str,
    is_doubt: bool,
    meaning: Meaning,
) -> None:
    """Stores readings as a request, and puts the question in the answer.

    It leaves out those that cannot be carried out. If none can, the first one's refusal is raised.
    """
    options, kept = _workable(work, repertoire, readings)
    acts = any(map(targets.acting, kept))
    question, scope = Question(options, is_doubt), Scope(topic=work.scope.topic)
    if acts and work.game:
        summary = following.summary(work, work.game.id)
        question, scope = Question(options, is_doubt, summary), summary.scope
    elif acts and work.invitation:
        question = Question(options, is_doubt, challenger=work.invitation.challenger.name)
        scope = Scope(invitation_id=work.invitation.id)
    elif not repertoire.handler_of(scope.topic).stays_in_answer:
        scope = Scope()
    verbs = {command.verb for commands in kept for command in commands}
    is_explained = meaning.has_favourite or (verbs == {SAY} and not meaning.every_command)  # by the options
    question = replace(
        question,
        unexplained="" if is_explained else shortened(masked(meaning.unexplained)),
        has_favourite=meaning.has_favourite and kept[0] == readings[0],
        is_typed_turn=meaning.is_typed_turn,
        is_worded_turn=meaning.is_worded_turn,
        offers_always=meaning.would_act_after_ask_off and [bool(each.turn) for each in options] == [True],
        is_proven=work.requester is not None and work.requester.has_key,
        takes_a_link=all(verb.needs is not Needs.FRESH_YES for verb in verbs),  # mail gets forwarded
    )
    if work.game and (acts or is_doubt):  # so that a turn in place of the answer can be played
        following.show(work, work.game.id)
    # Whoever asks for a vacation may have left before the question comes.
    absence = max(days_until_back(command, work.now.date()) for commands in kept for command in commands)
    lifetime = max(requests.LIFETIME, timedelta(days=absence))
    is_urgent = any(verb.changes for verb in verbs - {SAY, WORDS})
    question = requests.ask(
        work.db, list(map(stored, kept)), scope, question, work.now, display_name, lifetime, is_urgent
    )
    _put(work, question, kept)


def ask_again(work: UnitOfWork, repertoire: Repertoire, request: Request) -> None:
    """Repeats a question that is still open, so that a reply to this answer can settle it."""
    if requests.stands(work.db, request, work.game, work.arrived):
        _put(work, requests.question_of(request), map(repertoire.loaded, request.readings))
        if work.game:
            following.show(work, work.game.id)


def stored(reading: Sequence[Command]) -> list[StoredCommand]:
    """Returns commands in the form in which a request stores them."""
    return [StoredCommand(each.verb.name, each.arguments, each.game) for each in reading]


def _workable(
    work: UnitOfWork, repertoire: Repertoire, readings: Sequence[list[Command]]
) -> tuple[list[Option], list[list[Command]]]:
    """Tries each reading out. Returns those that work and differ, as they are shown and as commands."""
    options: list[Option] = []
    kept: list[list[Command]] = []
    refusals: list[Refusal] = []
    for commands in readings:
        try:
            with work.attempt(keep=False):
                run_all(work, repertoire, commands, forecast := Forecast(work))
                trial = work.answer
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        if len(readings) == 1 and not trial.has_new_topic:  # a new one is gone again
            work.answer.notice.topic = trial.notice.topic
        if (option := Option(trial.notice.commands, trial.turn, forecast.words)) not in options:
            options.append(option)
            kept.append(commands)
    if not options:
        raise refusals[0]
    return options, kept


def _put(work: UnitOfWork, question: Question, readings: Iterable[list[Command]]) -> None:
    work.answer.notice.question = question
    work.answer.despite_stop |= any(
        each.verb.has(Trait.DESPITE_STOP) for reading in readings for each in reading
    )
