"""What the commands for tournaments do, and which tournament is meant where a command gives no number."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from notation.messages import shortened
from pbem.mail.commands import Command, plans, talk
from pbem.mail.commands.tournaments import numbered, read_invited, read_score
from pbem.mail.pipeline.context import Context, Handler
from pbem.play.actions import organising, tournaments
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.tournaments.refusals import WhichTournament
from pbem.store.play import tournaments as stored
from pbem.store.play.tournaments import UNDER_WAY, Status, Tournament

_LONGEST_SHOWN = 44  # of what was said


def _meant(work: UnitOfWork, verb: str, given: int | None, fitting: Callable[[], Iterable[int]]) -> int:
    """The one that is given, that this mail has just dealt with, that was answered, or that alone fits."""
    answered = work.scope.tournament_id or (work.game.tournament_id if work.game else None)
    for number in (given, work.answer.notice.tournament_id, answered):
        if number is not None:
            return number
    numbers = sorted(set(fitting()))
    if len(numbers) != 1:
        raise WhichTournament(verb, numbers[-10:])
    return numbers[0]


def _entered(work: UnitOfWork) -> list[Tournament]:
    """By the player, newest first."""
    return stored.entered_by(work.db, work.known_player) if work.known_player else []


def _under_way(among: Iterable[Tournament]) -> list[int]:
    return [each.id for each in among if each.status in UNDER_WAY]


def _join(context: Context, command: Command) -> str:
    work = context.work

    def fitting() -> set[int]:
        entered = {each.id for each in _entered(work)}
        public = {each.tournament.id for each in stored.joinable(work.db)}
        return {*stored.inviting(work.db, context.address)} - entered or public - entered

    player = work.player  # first, as a new account takes a lock of its own
    number = _meant(work, "join", numbered(command.arguments).number, fitting)
    tournaments.join(work, number, player)
    return f"join {number}"


def decline(context: Context) -> None:
    """In reply to a tournament's mail."""
    tournaments.decline(context.work, _meant(context.work, "decline", None, list))


def _leave(context: Context, command: Command) -> str:
    work, given = context.work, numbered(command.arguments).number
    if given is None and work.game and not work.game.tournament_id:  # they may mean to leave that game
        raise WhichTournament("leave", sorted(_under_way(_entered(work))))
    number = _meant(work, "leave", given, lambda: _under_way(_entered(work)))
    tournaments.leave(work, number, work.player)
    return f"leave {number}"


def _climb(context: Context, command: Command) -> str:
    work, (given, name) = context.work, numbered(command.arguments)
    number = _meant(work, "climb", given, lambda: _under_way(e for e in _entered(work) if e.is_ladder))
    tournaments.climb(work, number, name or None)
    return f"climb {number} {name}".strip()


def _standings(context: Context, command: Command) -> str:
    work = context.work

    def fitting() -> list[int]:
        entered = _entered(work)
        organised = stored.organised_by(work.db, work.known_player) if work.known_player else []
        return (
            _under_way([*entered, *organised])
            or [each.tournament.id for each in stored.with_status(work.db, UNDER_WAY, most=10)]
            or [each.id for each in entered[:1]]
            or [each.tournament.id for each in stored.with_status(work.db, [Status.FINISHED], most=10)]
        )

    number = _meant(work, "standings", numbered(command.arguments).number, fitting)
    tournaments.show_standings(work, number)
    return f"standings {number}"


def _new(context: Context, text: str) -> str:
    work, plan = context.work, plans.read_plan(text)
    # The confirmation may go to a stranger, to whom no text is echoed. An earlier command makes an account.
    is_proven = work.requester is not None and work.requester.has_key
    may_echo = is_proven or (work.known_player is not None and not work.answer.notice.commands)
    organising.make(work, plan)
    return plans.written(plan if may_echo else replace(plan, name="..."))


def _organise(context: Context, command: Command) -> str:
    work, (action, _, text) = context.work, command.arguments.partition(" ")
    if action == "new":
        return f"tournament new {_new(context, text)}"
    if action in ("join", "leave"):  # as the operator types them
        return (_join if action == "join" else _leave)(context, replace(command, arguments=text))

    def meant(given: int | None) -> int:
        own = stored.organised_by(work.db, work.player)
        return _meant(work, f"tournament {action}", given, lambda: [each.id for each in own])

    if action == "score":
        given, game_id, result = read_score(text)
        organising.score(work, number := meant(given), game_id, result)
        return f"tournament score {number} {game_id} {result}"
    given, rest = numbered(text)
    number = meant(given)
    if action == "invite":
        organising.invite(work, number, read_invited(rest), context.own_address)
    elif action == "say":
        organising.say(work, number, pieces := talk.fit_to_pass_on(rest))
        is_proven = work.requester is not None and work.requester.has_key
        rest = shortened("...".join(pieces), _LONGEST_SHOWN) if is_proven else "..."
    else:
        (organising.start if action == "start" else organising.cancel)(work, number)
    return f"tournament {action} {number} {rest}".strip()


HANDLERS: dict[str, Handler] = {
    "tournaments": lambda context, _: tournaments.list_under_way(context.work),
    "join": _join,
    "leave": _leave,
    "standings": _standings,
    "climb": _climb,
    "tournament": _organise,
}
