"""Puts a question to the sender: to confirm commands, or to say which reading of their mail was meant."""

from collections.abc import Sequence
from datetime import timedelta

from pbem.mail.commands import Command
from pbem.mail.commands.account import DELETE, START
from pbem.mail.pipeline import handlers, stored_verbs, targets
from pbem.mail.pipeline.context import Context
from pbem.play.actions import following
from pbem.play.notices import Option, Question
from pbem.play.people import confirmations
from pbem.play.refusals import Refusal
from pbem.store.mail.keys import Scope
from pbem.store.mail.requests import Request, StoredCommand
from pbem.store.play import tournaments


def ask(context: Context, readings: Sequence[list[Command]], display_name: str, is_doubt: bool) -> None:
    """Only of the readings that can be carried out. If none can, the first one's refusal is raised."""
    work = context.work
    options: list[Option] = []
    kept: list[list[Command]] = []
    refusals: list[Refusal] = []
    for commands in readings:
        try:
            option = _tried(context, commands, has_rivals=len(readings) > 1)
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            options, kept = (options, kept) if option in options else ([*options, option], [*kept, commands])
    if not options:
        raise refusals[0]
    acts = any(map(targets.acting, kept))
    question, scope = Question(options, is_doubt), Scope(tournament_id=work.scope.tournament_id)
    if acts and work.game:
        summary = following.summary(work, work.game.id)
        question, scope = Question(options, is_doubt, summary), summary.scope
    elif acts and work.invitation:
        question = Question(options, is_doubt, challenger=work.invitation.challenger.name)
        scope = Scope(invitation_id=work.invitation.id)
    if work.game and (acts or is_doubt):  # so that a turn in place of the answer can be played
        following.show(work, work.game.id)
    stored = list(map(stored_verbs.stored, kept))
    # Whoever asks for a vacation may have left before the question comes.
    absence = max(_absence(command) for commands in kept for command in commands)
    lifetime = max(confirmations.LIFETIME, absence)
    question = confirmations.ask(
        work.db, stored, scope, question, work.now, display_name, lifetime, bool(absence)
    )
    _put(context, question, stored)


def ask_again(context: Context, request: Request) -> None:
    """Repeat a question that is still open, so that a reply to this answer can settle it."""
    work = context.work
    is_current = work.game is not None and request.scope.revision == work.game.revision
    if confirmations.is_open(work.db, request, work.arrived) and (is_current or not request.scope.game_id):
        _put(context, confirmations.question_of(request), request.readings)
        if work.game:
            following.show(work, work.game.id)


def _absence(command: Command) -> timedelta:
    is_a_vacation = command.verb.name == "vacation" and command.arguments.isdigit()
    return timedelta(days=int(command.arguments) if is_a_vacation else 0)


def _tried(context: Context, commands: list[Command], has_rivals: bool) -> Option:
    """A question with only this reading is about whichever tournament the commands are."""
    work = context.work
    with work.attempt(keep=False):
        handlers.run_all(context, commands)
        option = Option(work.answer.notice.commands, work.answer.turn)
        tournament_id = work.answer.notice.tournament_id
    if (
        tournament_id and not has_rivals and tournaments.get(work.db, tournament_id)
    ):  # a new one is gone again
        work.answer.notice.tournament_id = tournament_id
    return option


def _put(context: Context, question: Question, readings: list[list[StoredCommand]]) -> None:
    answer = context.work.answer
    answer.notice.question = question
    answer.despite_stop |= any(
        each.verb in (START.name, DELETE.name) for reading in readings for each in reading
    )
