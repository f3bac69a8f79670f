"""The response to a mail: act on it, ask about it, refuse it, or only answer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from notation.messages import Message, msg, sentences
from pbem.mail.commands import VERBS, Command, Needs
from pbem.mail.commands.account import DELETE, START, STOP
from pbem.mail.commands.general import NO, YES
from pbem.mail.commands.talk import SAY
from pbem.mail.commands.turns import MOVE
from pbem.mail.pipeline import asking, echo, exercises, handlers, stored_verbs, targets
from pbem.mail.pipeline.context import Context
from pbem.mail.pipeline.reading import Reading
from pbem.mail.pipeline.stored_verbs import ENROL, INTRODUCTION, PUT_BACK, WORDS
from pbem.mail.understanding import Asked, Topic
from pbem.play.actions import following
from pbem.play.actions.announcing import Requester
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.club import MembersOnly
from pbem.play.events import Remark, RequestDropped, Welcomed, WordsLeftOut
from pbem.play.matchmaking import terms
from pbem.play.notices import Kind
from pbem.play.people import accounts, confirmations
from pbem.play.refusals import BadInput, OutdatedMail, Refusal
from pbem.play.tournaments.refusals import tournament_of
from pbem.store.db import server
from pbem.store.mail import outbox, requests
from pbem.store.mail.keys import Scope
from pbem.store.mail.mailboxes import Mailbox
from pbem.store.mail.requests import Request, StoredCommand
from pbem.store.play import invitations


class Response:
    def __init__(
        self, work: UnitOfWork, requester: Requester, mailbox: Mailbox, reading: Reading, own_address: str
    ) -> None:
        self._work = work
        self._requester = requester
        self._mailbox = mailbox
        self._reading = reading
        self._context = Context(work, requester.address, own_address)
        self._shown = work.scope
        # The question that the answered mail put, until it is answered or another takes its place.
        self._request = requests.get(work.db, work.scope.request_id) if work.scope.request_id else None

    def give(self) -> str:
        """Fill in the answer. Returns the outcome that `pbem mail list` shows."""
        meaning = self._reading.meaning
        try:
            if self._shown.exercise_id and (outcome := exercises.respond(self._context, self._reading)):
                return outcome
            if meaning.fault:
                self._work.require_current()  # it was read against a position that its writer has not seen
                self._refuse(meaning.fault, meaning.readings)
                return "refused"
            if meaning.commands:
                return self._to_commands(meaning.commands)
            if meaning.readings:
                self._ask(meaning.readings, is_doubt=True)
                return "asked what was meant"
            return self._to_no_command()
        except OutdatedMail as refusal:
            self._refuse(
                refusal, [meaning.commands] if any(each.verb is MOVE for each in meaning.commands) else []
            )
        except Refusal as refusal:
            self._refuse(refusal)
        return "refused"

    # Act

    def _to_commands(self, commands: list[Command]) -> str:
        work, request = self._work, self._request
        answers = [command for command in commands if command.verb in (YES, NO)]
        others = [command for command in commands if command not in answers]
        if request and self._reading.may_only_acknowledge and not others:
            self._ask(list(map(stored_verbs.loaded, request.readings)), is_doubt=True)
            return "asked what was meant"
        if request and not answers and self._is_said_again(request, others):
            return self._answer_request(request, [Command(YES)], [])
        if request and (answers := answers or self._as_an_answer(request, others)):
            return self._answer_request(
                request, answers, [each for each in others if each.verb.name not in _ANSWERS]
            )
        if not (others or request) and self._shown.is_of_a_tournament:
            return self._to_no_command()
        # A question that is settled proves nothing any more, unless its mail showed a game.
        is_spent = request and not work.game and not confirmations.is_open(work.db, request, work.arrived)
        is_proven = self._requester.has_key and not is_spent
        commands = self._with_words(others or answers)  # beside a command, a stray "Yes!" is only talk
        if work.is_outdated and work.game and self._only_lacks_its_digest(work.game.id, commands):
            work.act_on(following.summary(work, work.game.id).scope)
        elif work.is_outdated and all(command.verb in (START, STOP, DELETE) for command in commands):
            # A stopped player holds only old mail and would never see a refusal, so ask for a yes instead.
            work.act_on(Scope())
            is_proven = False
        needs = {command.verb.needs for command in commands} - {Needs.NOTHING}
        if self._reading.is_unsure and any(command.verb.changes for command in commands):
            self._ask([commands], is_doubt=True)
        elif Needs.FRESH_YES in needs or (needs and not is_proven) or self._unseen(commands):
            self._ask([commands], is_doubt=False)
        else:
            self._carry_out(commands)
            return "carried out"
        return "confirmation asked"

    def _only_lacks_its_digest(self, game_id: int, commands: Sequence[Command]) -> bool:
        """We have kept the game's news back, so an older mail must do for what needs no board."""
        work = self._work
        needs_no_board = all(each.verb in (SAY, WORDS) or not each.verb.is_about_a_game for each in commands)
        return (
            needs_no_board and self._mailbox.wants_digest and outbox.holds_news(work.db, work.player, game_id)
        )

    def _carry_out(self, commands: Sequence[Command]) -> None:
        work, request, words = self._work, self._request, self._reading.meaning.words
        with work.attempt():
            handlers.run_all(self._context, commands)
        work.tell(*handlers.warnings(work, commands))
        if (
            words
            and self._has_a_listener()
            and not any(each.verb in (SAY, WORDS) for each in commands)
            and work.answer.turn
        ):
            work.tell(WordsLeftOut())
        if request and request.question.get("is_doubt") and any(command.verb.changes for command in commands):
            requests.close(work.db, request)  # this was said in its place
        elif (
            request
            and not work.answer.turn
            and not work.answer.notice.is_last
            and set(work.answer.games) <= {self._shown.game_id}
        ):
            asking.ask_again(self._context, request)
        self._show_invitation()

    def _with_words(self, commands: list[Command]) -> list[Command]:
        """Where talk goes: a `say` with a challenge, and with `chat on` the words around commands."""
        words, verbs = self._reading.meaning.words, [each.verb.name for each in commands]
        at_the_board = any(each.verb.changes and each.verb is not SAY for each in targets.acting(commands))
        if "challenge" in verbs and not at_the_board:
            return [
                Command(INTRODUCTION, each.arguments) if each.verb is SAY and each.game is None else each
                for each in commands
            ]
        is_private = any(each.verb.needs is Needs.FRESH_YES or each.game is not None for each in commands)
        is_private |= not _NOT_FOR_THE_OPPONENT.isdisjoint(verbs) and MOVE.name not in verbs
        is_wanted = self._mailbox.wants_chat and "chat off" not in map(str, commands)
        if words and is_wanted and self._has_a_listener() and not is_private:
            return [*commands, Command(WORDS, words)]
        return commands

    def _has_a_listener(self) -> bool:
        game = self._work.game
        return game is not None and not game.opponent_of(self._work.player).is_program

    # Ask

    def _unseen(self, commands: list[Command]) -> Scope | None:
        return targets.unseen(
            self._work, self._requester.address, commands, self._reading.mail.headers.subject
        )

    def _ask(self, readings: Sequence[list[Command]], is_doubt: bool) -> None:
        work = self._work
        readings = (
            list(map(self._with_words, readings)) if readings is self._reading.meaning.readings else readings
        )
        if unseen := self._unseen(readings[0]):
            work.act_on(unseen)
        elif is_doubt and work.game and (work.is_outdated or self._reading.is_unsure):
            work.act_on(following.summary(work, work.game.id).scope)
            is_restore = readings[0][0].verb is PUT_BACK
            work.answer.notice.events = (
                [] if is_restore or work.answer.notice.refusal else [Remark(_CHECK_THE_BOARD)]
            )
        asking.ask(self._context, readings, self._requester.display_name, is_doubt)
        notice = work.answer.notice
        notice.kind = Kind.REFUSED if notice.refusal else Kind.CONFIRM
        notice.tournament_id = notice.tournament_id or self._shown.tournament_id or work.scope.tournament_id
        self._show_invitation()

    def _is_the_only_question(self, request: Request) -> bool:
        work = self._work
        return not (work.game or work.invitation) and confirmations.is_open(work.db, request, work.arrived)

    def _is_said_again(self, request: Request, commands: list[Command]) -> bool:
        """To repeat what was asked is to agree to it."""
        asked = [each.verb for reading in request.readings for each in reading]
        joins = commands == [Command(VERBS["join"])] and asked in (["join"], [ENROL.name])
        is_the_same = [stored_verbs.stored(commands)] == request.readings
        return (joins or is_the_same) and self._is_the_only_question(request)

    def _as_an_answer(self, request: Request, commands: list[Command]) -> list[Command]:
        """`accept` and `decline` answer a request too, where there is nothing else that they could answer."""
        is_for_decline = any(each.verb == "decline" for reading in request.readings for each in reading)
        return [
            Command(YES if (each.verb.name == "decline") == is_for_decline else NO)
            for each in commands
            if each.verb.name in _ANSWERS and self._is_the_only_question(request)
        ]

    def _answer_request(self, request: Request, answers: list[Command], others: list[Command]) -> str:
        work, answer = self._work, answers[0]
        asked: list[Command] = []
        if confirmations.is_open(work.db, request, work.arrived):
            asked = stored_verbs.loaded(_chosen(request, answer)) if answer.verb is YES else []
            has_more = any(
                each.verb.needs is not Needs.NOTHING and each.verb is not SAY and each not in asked
                for each in others
            )
            if len(answers) > 1 or (has_more and answer.verb is YES):
                raise BadInput(
                    msg(
                        'Answer a request with "yes" or "no" alone, and send any other command in a mail of '
                        "its own."
                    )
                )
        confirmations.close(work.db, request, work.arrived)
        self._request = None
        if answer.verb is NO and others:  # "No, Ud1-d2"
            return self._to_commands(others)
        if answer.verb is NO:
            work.tell(RequestDropped())
            self._show_game()
            self._show_invitation()
            return "request dropped"
        work.requester = replace(
            self._requester, display_name=self._requester.display_name or request.display_name
        )
        if request.scope != Scope():
            work.act_on(request.scope, work.key_id)
        elif work.is_outdated:  # what was asked does not depend on the game
            work.act_on(Scope())
        self._carry_out(list(dict.fromkeys([*asked, *others])))
        return "confirmed"

    # Answer

    def _to_no_command(self) -> str:
        work, reading, words = self._work, self._reading, self._reading.meaning.words
        is_talk = reading.meaning.topic is Topic.OTHER or reading.asked in (Asked.DRAW, Asked.UNDO)
        is_for_this_game = self._has_a_listener() and reading.games_named <= {self._shown.game_id}
        if words and is_talk and is_for_this_game and self._request is None:
            with suppress(Refusal):
                if self._mailbox.wants_chat:
                    if work.game and work.game.is_running:  # talk changes nothing, so an old mail will do
                        work.act_on(following.summary(work, work.game.id).scope)
                    self._carry_out([Command(SAY, words)])
                    return "words passed on"
                self._ask([[Command(SAY, words)]], is_doubt=True)
                return "no command"
        if work.members_only and not accounts.is_member(work.db, self._requester.address):
            self._refuse(MembersOnly())
        elif work.known_player is None and reading.asked is Asked.NOTHING:
            work.tell(Welcomed())
        elif self._shown.is_of_a_tournament and reading.asked is Asked.NOTHING:
            work.tell(Remark(_after_news(self._shown.tournament_id or 0)))
            work.answer.notice.tournament_id = self._shown.tournament_id
        else:
            self._refuse(BadInput(_advice(reading)))
        return "no command"

    def _refuse(self, refusal: Refusal, readings: Sequence[list[Command]] = ()) -> None:
        """Answer with a mail that takes a better try, or a yes to one of the readings."""
        work, lines = self._work, self._reading.lines
        server.count_one(work.db, server.REFUSALS)
        if work.known_player is None and not self._requester.has_key:
            refusal, lines = echo.without_their_words(refusal, self._reading.mail), []
        notice = work.answer.notice
        notice.kind, notice.refusal, notice.lines_read, notice.events = Kind.REFUSED, refusal, lines, []
        notice.tournament_id = tournament_of(refusal) or self._shown.tournament_id
        work.answer.despite_stop = any(
            re.search(r"\bstart\b", line, re.IGNORECASE) and len(line) < 25 for line in self._reading.lines
        )
        with suppress(Refusal):
            if readings:
                self._ask(readings, is_doubt=True)
                return
        if self._request and not self._reading.games_named - {self._shown.game_id}:
            asking.ask_again(self._context, self._request)
        self._show_game()
        self._show_invitation()

    def _show_game(self) -> None:
        """Not if the mail named another, or a next try without the number would land in this one."""
        work = self._work
        if work.game and self._reading.games_named <= {work.game.id}:
            following.show(work, work.game.id)

    def _show_invitation(self) -> None:
        """Again, so that a reply to this answer can still accept it."""
        work, invitation = self._work, self._work.invitation
        if self._shown.is_of_a_tournament and not work.answer.games:
            work.answer.notice.tournament_id = work.answer.notice.tournament_id or self._shown.tournament_id
        if invitation is None or not terms.is_open(
            work.db, invitations.get(work.db, invitation.id), work.now
        ):
            return
        if (
            invitation.id in invitations.open_ids(work.db, self._requester.address)
            or self._shown.invitation_id
        ):
            work.answer.notice.invitation = invitation


_ANSWERS = ("accept", "decline")
_NOT_FOR_THE_OPPONENT = {"preview", "if", "seek", "block", "leave", "tournament"}  # the words around these
_CHECK_THE_BOARD = msg(
    "The mail that you answered may not show the game as it stands, so check the board below."
)


def _chosen(request: Request, answer: Command) -> list[StoredCommand]:
    count = len(request.readings)
    number = int(answer.arguments) if answer.arguments else 1 if count == 1 else 0
    if not 1 <= number <= count:
        raise BadInput(msg("Reply with the number of the one that you mean, from 1 to {count}.", count=count))
    return request.readings[number - 1]


def _after_news(tournament_id: int) -> Message:
    """An "OK" or a "thanks" to a tournament's mail is no fault."""
    return msg(
        "Thank you. Nothing has been changed, and a reply does not reach the organiser. "
        'For the table, reply "standings {number}", and for all commands, "help".',
        number=tournament_id,
    )


def _advice(reading: Reading) -> Message:
    """For a mail that asks nothing of the server."""
    if reading.meaning.topic is Topic.LEGALITY:
        return msg(
            "You seem to be thinking about a turn, so nothing was played. "
            "To play one, send it on a line of its own. "
            'To see the board after it first, write "preview" before it. For all legal turns, reply "moves".'
        )
    match reading.asked:
        case Asked.INVITATION:
            return msg(
                "Your mail does not say whether you will play. "
                'Reply "yes" or "no", or "rules" to read how the game goes.'
            )
        case Asked.DRAW | Asked.UNDO:
            return msg(
                'Your mail does not answer your opponent, whose offer still stands. Reply "yes" or "no".'
            )
        case Asked.REQUEST:
            return msg("Your mail does not answer the question.")
    found = (
        msg("There is no turn and no command in your mail.")
        if reading.lines
        else msg("There is no turn and no command: you typed nothing outside the quoted mail.")
    )
    return sentences(
        found,
        msg(
            "Type it on a line of its own, above the quote. "
            'For a list of the commands, reply with the word "help" alone.'
        ),
    )
