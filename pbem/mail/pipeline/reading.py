"""Finds a mail's key and what it means. This can be slow, so it comes before the transaction that writes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from notation import Side
from notation.messages import shortened
from pbem.addresses import mailbox_of
from pbem.mail import keys
from pbem.mail.commands import Command, reader
from pbem.mail.commands.general import YES
from pbem.mail.commands.turns import MOVE
from pbem.mail.parse import bounces
from pbem.mail.parse.bounces import Bounce
from pbem.mail.parse.incoming import Incoming
from pbem.mail.pipeline import lost_turns
from pbem.mail.pipeline.stored_verbs import HAND_OVER, PUT_BACK
from pbem.mail.understanding import Asked, Meaning, Situation, several_games, understand
from pbem.mail.understanding.language import language_of
from pbem.messages.club import MARGIN
from pbem.play.notices import Kind
from pbem.play.people import tokens
from pbem.play.study import exercises
from pbem.play.study.solving import Verdict
from pbem.store import Connection
from pbem.store.mail import inbox, outbox, requests
from pbem.store.mail.keys import Key, Scope, ShownBoard
from pbem.store.mail.requests import Request
from pbem.store.play import games, invitations, players, tournaments
from pbem.store.play.games import Offer, StoredGame
from pbem.store.play.players import Player

_MOST_LINES_SHOWN = 8
_MOST_TOURNAMENTS = 200


@dataclass(frozen=True)
class Reading:
    mail: Incoming
    sender: str | None = None  # the address that it acts for
    key: Key | None = None
    is_foreign: bool = False  # its key is not for the address that it came from
    is_unsure: bool = False  # its key may be that of an older mail than the one that was answered
    may_only_acknowledge: bool = False  # its yes to a repeated question may be an "OK" to the reminder
    bounce: Bounce | None = None
    unsubscribes: Key | None = None  # the mail of ours whose Unsubscribe button sent it
    meaning: Meaning = field(default_factory=Meaning)
    asked: Asked = Asked.NOTHING
    lines: list[str] = field(default_factory=list)  # the first that were typed, in short
    games_named: frozenset[int] = frozenset()
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)  # on the turns that answer an exercise
    language: str | None = None  # that it is written in, if it shows one
    parts: Sequence[
        "Reading"
    ] = ()  # of a mail that is for several games, each as if it were a mail by itself


def read(db: Connection, mail: Incoming) -> Reading:
    verb, _, token = mail.headers.subject.partition(" ")
    if verb == "stop" and (unsubscribes := tokens.find(db, tokens.UNSUBSCRIBE, token)):
        return Reading(mail, unsubscribes=unsubscribes)
    if mail.automatic:
        return Reading(mail, bounce=bounces.failed_mail(db, mail))
    key, is_sure, has_lost_key = keys.find(db, mail)
    if mail.address is None or mail.is_reaction or (key is None and mail.spam_sign):
        return Reading(mail, mail.address, key, is_foreign=key is not None and mail.address is None)
    if key and not is_sure:  # so a yes or an acceptance cannot be for what that key's mail asked
        key = replace(key, scope=replace(key.scope, request_id=None, offer_number=None))
    request = requests.get(db, key.scope.request_id) if key and key.scope.request_id else None
    is_foreign = key is not None and not keys.counts_for(db, key, mail.address)
    is_handover = request is not None and any(each[0].verb == HAND_OVER.name for each in request.readings)
    if is_foreign and not is_handover:
        return Reading(mail, mail.address, key, is_foreign=True)

    is_same = (
        key is not None and key.player_id is not None and mailbox_of(mail.address) == mailbox_of(key.address)
    )
    sender = key.address if key and (is_same or is_foreign) else mail.address
    situation = _situation(db, mail, sender, key, request)
    if key and key.scope.boards:
        if several := _for_several_games(db, mail, sender, key, is_sure):
            return several
        key = _narrowed(db, mail, sender, key)
        situation = _situation(db, mail, sender, key, request)
    lines, meaning = _understood(db, mail, key, situation)
    # Mail to an alias is answered from the mailbox behind it. A fresh key shows that it is the same person.
    if is_foreign and [command.verb for command in meaning.commands] != [YES]:
        return Reading(mail, mail.address, key, is_foreign=True)
    exercise_id = key.scope.exercise_id if key else None
    if (
        (has_lost_key or not is_sure)
        and situation.game
        and not exercise_id
        and (not meaning.commands or any(each.verb.is_about_a_game for each in meaning.commands))
        and (lost := lost_turns.quoted(db, situation.game, mail.quoted_text))
    ):
        meaning = Meaning(readings=[[Command(PUT_BACK, " ".join(lost), situation.game.id)]])
    meant = [each for commands in (meaning.commands, *meaning.readings) for each in commands]
    named = {each.game for each in meant if each.game is not None}
    turns = [each.arguments for each in meant if each.verb is MOVE]
    return Reading(
        mail,
        sender,
        key,
        is_unsure=not is_sure,
        may_only_acknowledge=bool(
            key and request and meaning.is_loose_yes and _was_of_kind(db, key, Kind.REMINDER, if_erased=True)
        ),
        meaning=meaning,
        asked=situation.asked,
        verdicts=exercises.judge_ahead(db, exercise_id, turns) if exercise_id else {},
        lines=_shown(lines),
        language=language_of([*lines, "" if mail.is_reply else mail.headers.subject]),
        games_named=frozenset(named | (set() if meaning.commands else reader.games_mentioned(lines))),
    )


def _shown(lines: list[str]) -> list[str]:
    return [shortened(line) for line in [line for line in lines if line][:_MOST_LINES_SHOWN]]


def _for_several_games(
    db: Connection, mail: Incoming, sender: str, key: Key, is_sure: bool
) -> Reading | None:
    """None if no line names a game."""
    shown = [board.game_id for board in key.scope.boards or ()]

    def key_for(number: int | None) -> Key:
        return replace(key, scope=key.scope.of_game(number or 0) or key.scope)

    situation_in = cache(lambda number: _situation(db, mail, sender, key_for(number), None))
    for lines in _typed(db, mail, key):
        if meanings := several_games.understand_each(lines, shown, situation_in):
            break
    else:
        return None
    parts = [
        Reading(
            mail,
            sender,
            key_for(number),
            is_unsure=not is_sure,
            meaning=meaning,
            asked=situation_in(number).asked,
            lines=_shown(own),
            games_named=frozenset([number] if number else []),
        )
        for number, (own, meaning) in meanings.items()
    ]
    commands = [command for part in parts for command in part.meaning.commands]
    return (
        Reading(mail, sender, key, meaning=Meaning(commands), lines=_shown(lines), parts=parts)
        if parts[1:]
        else parts[0]
    )


def _narrowed(db: Connection, mail: Incoming, sender: str, key: Key) -> Key:
    """A reply need not name the only game that was shown, nor a turn the only one that waited for it."""
    boards = key.scope.boards or ()
    may_have_waited = [board for board in boards if not boards[1:] or _may_have_waited(db, key, board)]
    if len(may_have_waited) != 1:
        return key
    narrowed = replace(key, scope=key.scope.of_game(may_have_waited[0].game_id) or key.scope)
    if not boards[1:]:
        return narrowed
    _, meaning = _understood(db, mail, narrowed, _situation(db, mail, sender, narrowed, None))
    meant = [each for commands in (meaning.commands, *meaning.readings) for each in commands]
    return narrowed if meaning.fault or any(each.verb is MOVE for each in meant) else key


def _may_have_waited(db: Connection, key: Key, board: ShownBoard) -> bool:
    game = games.get(db, board.game_id)
    return (
        game is None
        or game.revision != board.revision
        or (game.is_running and game.to_move.id == key.player_id)
    )


def _was_of_kind(db: Connection, key: Key, kind: Kind, if_erased: bool) -> bool:
    """Whether the answered mail was."""
    sent = outbox.with_key(db, key)
    return sent.notice.get("kind") == kind if sent else if_erased


def _understood(
    db: Connection, mail: Incoming, key: Key | None, situation: Situation
) -> tuple[list[str], Meaning]:
    """The plain part, or else the HTML part if only that yields something."""
    subject = mail.headers.subject.partition(MARGIN)[0]
    if mail.fault:
        in_subject = understand([], subject, situation)
        return [], in_subject if in_subject.commands else Meaning(fault=mail.fault)
    first = None
    for lines in _typed(db, mail, key):
        meaning = understand(lines, subject, situation)
        if meaning.commands or meaning.readings or meaning.fault:
            return lines, meaning
        first = first or (lines, meaning)
    return first or ([], understand([], subject, situation))


def _typed(db: Connection, mail: Incoming, key: Key | None) -> Iterator[list[str]]:
    answers_ours = keys.answers_our_mail(mail)
    parents = [] if answers_ours else mail.headers.message_ids("in-reply-to")[:1]
    answers_self = any(inbox.has_received(db, parent) for parent in parents)
    typed = mail.own_lines(is_marked=answers_ours or not (mail.is_reply or key), answers_self=answers_self)
    return (
        [line for line in keys.without_key_lines(lines) if not line.startswith(MARGIN)] for lines in typed
    )


def _situation(
    db: Connection, mail: Incoming, sender: str, key: Key | None, request: Request | None
) -> Situation:
    scope = key.scope if key else Scope()
    if key and key.player_id:
        player = Player(key.player_id, "") if scope.game_id else players.get(db, key.player_id)
    else:
        player = players.by_address(db, sender) or Player(games.NO_ACCOUNT, "")

    def find_game(number: int) -> tuple[StoredGame, Side] | None:
        game = games.get(db, number)
        return (
            (game, game.side_of(player))
            if game and player.id and player in (game.white, game.black)
            else None
        )

    number = invitations.get(db, scope.invitation_id).game_id if scope.invitation_id else scope.game_id
    if (
        not (scope.game_id or scope.invitation_id or scope.exercise_id or scope.tournament_id or scope.boards)
        and player.id
    ):
        likely = keys.games_for_subject(games.running(db, player), mail.headers.subject)
        number = likely[0].id if len(likely) == 1 else None
    game, side = (find_game(number) if number else None) or (None, None)
    name = game.player(side).name if game and side is not None else player.name
    if scope.exercise_id and (game := exercises.as_game(db, scope.exercise_id)):
        side = game.position.side
    entered = cache(lambda: [each.id for each in tournaments.entered_by(db, player)] if player.id else [])
    asked = _asked(scope, game, side)
    if key and scope.is_of_a_tournament and not request:
        is_invited = scope.tournament_id in {*tournaments.inviting(db, sender)} - {*entered()}
        asked = Asked.INVITATION if _was_of_kind(db, key, Kind.INVITE, if_erased=is_invited) else asked
    is_game_guessed = not (scope.game_id or scope.invitation_id or scope.exercise_id)
    return Situation(
        mail.stored.arrived_at.date(),
        game,
        side,
        asked,
        request.readings if request else (),
        f"{mail.display_name} {name}".strip(),
        mail.is_reply,
        find_game,
        is_game_guessed,
        scope.exercise_id is not None,
        scope.tournament_id or (game.tournament_id if game and not is_game_guessed else None),
        cache(
            lambda: [
                each.tournament
                for each in tournaments.with_status(db, tournaments.UNDER_WAY, _MOST_TOURNAMENTS)
            ]
        ),
        entered,
    )


def _asked(scope: Scope, game: StoredGame | None, side: Side | None) -> Asked:
    if scope.request_id:
        return Asked.REQUEST
    if scope.invitation_id and game is None:
        return Asked.INVITATION
    offer = (
        game.offer_for(side)
        if game and side is not None and scope.offer_number == game.offer_number
        else None
    )
    return Asked.NOTHING if offer is None else Asked.DRAW if offer is Offer.DRAW else Asked.UNDO
