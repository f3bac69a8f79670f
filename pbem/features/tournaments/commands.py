"""The mail commands for tournaments, and what a reply to a tournament's mail means."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from notation.messages import msg, one_of, shortened
from pbem.db import Connection
from pbem.features.tournaments import actions, invitees, store, syntax
from pbem.features.tournaments.refusals import WhichTournament
from pbem.features.tournaments.store import TOPIC, UNDER_WAY, Format, Status, Tournament, number_in
from pbem.features.tournaments.syntax import Order
from pbem.mail.commands import Command, talk
from pbem.mail.commands.general import NO, YES
from pbem.mail.commands.turns import ACCEPT, DECLINE
from pbem.mail.commands.verb import Needs, Occasion, Risk, Stage, Trait, Verb, simply
from pbem.mail.feature import Responder, TopicHandler
from pbem.mail.understanding.meaning import Asked, Meaning, Situation
from pbem.play.accounts import players
from pbem.play.accounts.players import Player
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Remark
from pbem.play.notices.notices import MailKind
from pbem.play.queues import outbox
from pbem.play.queues.keys import Key
from pbem.play.topics import Topic

_LONGEST_SHOWN = 44  # of what was said


class Replies(TopicHandler):
    """Interprets replies to a tournament's mail: an answer to its invitation, or thanks for its news."""

    stays_in_answer = True

    def situate(self, db: Connection, key: Key, sender: str, situation: Situation) -> Situation:
        if not key.scope.is_only_a_topic or key.scope.request_id:
            return situation
        number, kind = number_in(key.scope.topic), outbox.kind_of(db, key)
        is_invited = (
            kind == MailKind.INVITE
            if kind
            else number in _invitations(db, players.by_address(db, sender), sender)
        )
        return (
            replace(situation, asked=Asked.INVITATION, offered=[[Command(JOIN, str(number))]])
            if is_invited
            else situation
        )

    def responder(
        self, db: Connection, situation: Situation, meaning: Meaning, lines: list[str]
    ) -> Responder | None:
        wants_something = (
            meaning.fault or meaning.readings or any(each.verb not in (YES, NO) for each in meaning.commands)
        )
        return None if wants_something or situation.asked is not Asked.NOTHING else _acknowledge

    def answer_command(self, command: Command) -> Command:
        return Command(JOIN if command.verb is ACCEPT else _DECLINE)

    def open_invitations(self, work: UnitOfWork) -> list[Topic]:
        return [Topic(TOPIC, number) for number in _invitations(work.db, work.known_player, work.address)]


def _meant(work: UnitOfWork, verb: str, given: int | None, fitting: Callable[[], Iterable[int]]) -> int:
    """Returns the number of the tournament that a command is for, or raises `Refusal` if that is unclear.

    It is the one given, or else the one that this mail has just dealt with, the one whose mail was answered,
    or the only one that fits.
    """
    answered = number_in(work.scope.topic or (work.game.topic if work.game else None))
    for number in (given, number_in(work.answer.notice.topic), answered):
        if number is not None:
            return number
    numbers = sorted(set(fitting()))
    if len(numbers) != 1:
        raise WhichTournament(verb, numbers[-10:])
    return numbers[0]


def _entered(work: UnitOfWork) -> list[Tournament]:
    """Returns the tournaments that the writer has joined and not left, newest first."""
    return store.entered_by(work.db, work.known_player) if work.known_player else []


def _under_way(among: Iterable[Tournament]) -> list[int]:
    """Returns the numbers of the open and running tournaments among those given."""
    return [each.id for each in among if each.status in UNDER_WAY]


def _join(work: UnitOfWork, given: int | None) -> str:
    """Enters the writer in the tournament that they mean, and returns the command to echo."""

    def fitting() -> set[int]:
        entered = {each.id for each in _entered(work)}
        public = {each.tournament.id for each in store.joinable(work.db)}
        return {*invitees.tournaments_of(work.db, work.address)} - entered or public - entered

    player = work.player  # first, as a new account takes a lock of its own
    number = _meant(work, "join", given, fitting)
    actions.join(work, number, player)
    return f"join {number}"


def _leave(work: UnitOfWork, given: int | None) -> str:
    """Withdraws the writer from the tournament that they mean, and returns the command to echo."""
    if given is None and work.game and not work.game.topic:  # they may mean to leave that game
        raise WhichTournament("leave", sorted(_under_way(_entered(work))))
    number = _meant(work, "leave", given, lambda: _under_way(_entered(work)))
    actions.leave(work, number, work.player)
    return f"leave {number}"


def _climb(work: UnitOfWork, command: Command) -> str:
    given, name = command.value
    number = _meant(work, "climb", given, lambda: _under_way(e for e in _entered(work) if e.is_ladder))
    actions.climb(work, number, name or None)
    return f"climb {number} {name}".strip()


def _standings(work: UnitOfWork, command: Command) -> str:
    def fitting() -> list[int]:
        entered = _entered(work)
        organised = store.organised_by(work.db, work.known_player) if work.known_player else []
        return (
            _under_way([*entered, *organised])
            or [each.tournament.id for each in store.with_status(work.db, UNDER_WAY, most=10)]
            or [each.id for each in entered[:1]]
            or [each.tournament.id for each in store.with_status(work.db, [Status.FINISHED], most=10)]
        )

    number = _meant(work, "standings", command.value.number, fitting)
    actions.show_standings(work, number)
    return f"standings {number}"


def _decline(work: UnitOfWork, _: Command) -> str:
    actions.decline(work, _meant(work, "decline", None, list))
    return "decline"


def _organise(work: UnitOfWork, command: Command) -> str:
    """Carries out a `tournament` command, and returns it as the answer should echo it."""
    order: Order = command.value
    # The confirmation may go to a stranger, to whom no text is echoed.
    is_proven = work.requester is not None and work.requester.has_key
    if order.action == "new":  # an earlier command of the same mail may have made the account
        may_echo = is_proven or (work.known_player is not None and not work.answer.notice.commands)
        actions.make(work, order.details)
        shown = order.text if may_echo else syntax.write_plan(replace(order.details, name="..."))
        return f"tournament new {shown}"
    if order.action in ("join", "leave"):  # as the operator types them
        return (_join if order.action == "join" else _leave)(work, order.number)
    verb, player = f"tournament {order.action}", work.player
    number = _meant(
        work, verb, order.number, lambda: [each.id for each in store.organised_by(work.db, player)]
    )
    match order.action:
        case "score":
            actions.score(work, number, *order.details)
        case "invite":
            actions.invite(work, number, order.details)
        case "say":
            actions.say(work, number, pieces := talk.fit_to_pass_on(order.text))
            order = order._replace(text=shortened("...".join(pieces), _LONGEST_SHOWN) if is_proven else "...")
        case "start":
            actions.start(work, number)
        case "cancel":
            actions.cancel(work, number)
    return f"tournament {order._replace(number=number)}"


def _invitations(db: Connection, player: Player | None, address: str) -> list[int]:
    """Returns the numbers of the tournaments that an address is invited to and has not joined."""
    entered = {each.id for each in store.entered_by(db, player)} if player else set()
    return [number for number in invitees.tournaments_of(db, address) if number not in entered]


def _acknowledge(work: UnitOfWork) -> str | None:
    """Answers an "OK" or a "thanks" to a tournament's news. Returns the outcome, or None if it does not."""
    if work.known_player is None or not work.scope.is_only_a_topic:
        return None
    thanks = msg(
        "Thank you. Nothing has been changed, and a reply does not reach the organiser. "
        'For the table, reply "standings {number}", and for its other commands, "help".',
        number=number_in(work.scope.topic) or 0,
    )
    work.tell(Remark(thanks))
    work.answer.notice.topic = work.scope.topic
    return "no command"


JOIN = Verb(
    "join",
    msg("Enters you in a tournament."),
    Needs.KEY,
    Risk.LOW,
    lambda work, command: _join(work, command.value.number),
    msg("join NUMBER"),
    syntax.read_number,
    Trait.LABEL | Trait.JOINS,
    fits=[TOPIC],
)
LIST = Verb(
    "tournaments",
    msg("Lists the tournaments that are open or running."),
    Needs.NOTHING,
    Risk.NONE,
    simply(actions.list_under_way),
    traits=Trait.LABEL,
    outranks=[JOIN],  # "Are there any that I can join?"
    fits=[TOPIC],
)
LEAVE = Verb(
    "leave",
    msg("Withdraws you from a tournament. You lose the games that you have left in it."),
    Needs.KEY,
    Risk.FINAL,
    lambda work, command: _leave(work, command.value.number),
    msg("leave NUMBER"),
    syntax.read_number,
    Trait.LABEL | Trait.PRIVATE,
    fits=[TOPIC],
)
STANDINGS = Verb(
    "standings",
    msg("Sends a tournament's table."),
    Needs.NOTHING,
    Risk.NONE,
    _standings,
    msg("standings [NUMBER]"),
    syntax.read_number,
    Trait.LABEL,
    Stage.LAST,
    fits=[TOPIC, Occasion.COMPETITION],
)
CLIMB = Verb(
    "climb",
    msg("On a ladder, starts a game against someone up to three places above you."),
    Needs.KEY,
    Risk.HIGH,
    _climb,
    msg("climb NUMBER [WHO]"),
    syntax.read_climb,
    Trait.LABEL | Trait.KEEPS_LETTERS,
    fits=[TOPIC],
)
ORGANISE = Verb(
    "tournament",
    msg("Makes or runs a tournament, as its organiser."),
    Needs.KEY,
    Risk.HIGH,
    _organise,
    msg("tournament new FORMAT GAME [OPTIONS] named NAME"),
    syntax.read_order,
    Trait.PRIVATE,
    gather=syntax.gather,
    other_readings=syntax.other_orders,
    details=msg(
        "The format is {formats}, and the options are {options}. "
        'You then have "tournament invite NUMBER WHO", "tournament start NUMBER", '
        '"tournament say NUMBER TEXT", "tournament score NUMBER GAME RESULT" and '
        '"tournament cancel NUMBER".',
        formats=one_of(each.value for each in Format),
        options=syntax.OPTIONS,
    ),
    fits=[TOPIC],
)
VERBS = [LIST, JOIN, LEAVE, STANDINGS, CLIMB, ORGANISE]
_DECLINE = replace(DECLINE, run=_decline)
