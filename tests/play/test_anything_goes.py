"""Random commands from several players, in reply to any of their mail, while time passes."""

import os
import re
from collections import Counter
from io import BytesIO
from itertools import count, islice

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import notation
from pbem.play.games import ratings
from pbem.play.notices.joining import WAIT_FOR_PROGRAM
from tests.support.mailapp import ADA, BO, CY

PEOPLE = {"ada@example.com": ADA, "bo@example.net": BO, "cy@example.org": CY}
OPENINGS = ["evoq", "vocare size 6 soft", "evoq clock none unrated", "evoq clock 2d+1d/3d"]
AT_THE_BOARD = [
    "draw",
    "undo",
    "accept",
    "accept",
    "decline",
    "revert",
    "claim",
    "status",
    "if clear",
    "resign",
]
ANYWHERE = [
    *(f"seek {terms}" for terms in OPENINGS),
    *("vacation 4", "vacation off", "receipts off", "receipts on", "watch 1", "watch 2", "unwatch 1"),
    *(
        "cancel",
        "games",
        "name Zed",
        "challenge bot evoq level 1",
        "challenge Bo evoq",
        "delete account",
        "yes",
    ),
]

people = st.sampled_from(list(PEOPLE))
ages = st.sampled_from([0, 0, 0, 1, 3])
chances = st.randoms(use_true_random=False)


def any_turn(position, chance):
    return chance.choice(list(islice(position.legal_turns(), chance.choice([6, 150]))))


class AnythingGoes(RuleBasedStateMachine):
    def __init__(self, club):
        super().__init__()
        self.club = club
        self.words, self.may_read, self.results, self.checked = count(), {}, {}, 0
        self.typed = dict.fromkeys(PEOPLE, "")
        club.play(club.start(), "C@e3", "C@e7")
        club.reply(club.invite(OPENINGS[1], "cy@example.org"), "accept", From=CY)
        club.command(CY, "watch 1")
        club.command(BO, "watch 2")

    def teardown(self):
        with self.club.database.write() as db:
            counted = sorted(self.club.rows("rating_changes"))
            ratings.rebuild(db)
        assert sorted(self.club.rows("rating_changes")) == counted
        self.club.close()

    def mail_of(self, address, age, in_game=False):
        mails = [mail for mail in self.club.sent if mail.to == address and (mail.fen or not in_game)]
        return mails[max(-len(mails), -1 - age)]

    def send(self, mail, text):
        self.typed[mail.to] += f"{text}\n"
        self.club.reply(mail, text, From=PEOPLE[mail.to], quote=False)

    @rule(chance=chances, extra=st.sampled_from(["", "", "draw", "if"]))
    def move(self, chance, extra):
        newest = {(mail.to, mail.headers["X-PBEM-Game"]): mail for mail in self.club.sent}
        for (_, number), mail in newest.items():
            # A reminder of several games has no number. Each game's own last mail is answered instead.
            if mail.kind == "turn" or (mail.kind == "reminder" and number):
                position = notation.position(self.club.game(int(number)).variant, mail.fen)
                lines = [str(turn := any_turn(position, chance)), extra]
                if extra == "if":
                    lines[1:] = self.lines_from(position.play(turn), chance)
                self.send(mail, "\n".join(lines))

    def lines_from(self, position, chance):
        """An answer to each of the turns that the opponent is most likely to be given."""
        afters = {turn: position.play(turn) for turn in islice(position.legal_turns(), 6)}
        return [
            f"if {turn} then {any_turn(after, chance)}"
            for turn, after in afters.items()
            if not after.outcome()
        ]

    @rule(address=people, age=ages, text=st.sampled_from(AT_THE_BOARD))
    def command_at_the_board(self, address, age, text):
        self.send(self.mail_of(address, age, in_game=True), text)

    @rule(text=st.sampled_from(["accept", "decline", "yes"]))
    def answer_what_was_just_asked(self, text):
        for address in PEOPLE:
            if f'"{text}"' in (mail := self.mail_of(address, 0)).text:
                self.send(mail, text)

    @rule(address=people, age=ages, text=st.sampled_from(ANYWHERE))
    def command_anywhere(self, address, age, text):
        self.send(self.mail_of(address, age), text)

    @rule(address=people, age=ages)
    def say(self, address, age):
        mail, word = self.mail_of(address, age, in_game=True), f"secret{next(self.words)}x"
        game = self.club.game(int(mail.headers["X-PBEM-Game"]))
        pair = {
            row.folded
            for row in self.club.rows("addresses")
            if row.player_id in (game.white.id, game.black.id)
        }
        self.may_read[word] = pair | {address}
        self.send(mail, f"say {word}")

    @rule(hours=st.sampled_from([1, 30, 100, 250]))
    def time_passes(self, hours):
        self.club.bot.run_next()
        self.club.after(hours=hours)

    @invariant()
    def no_mail_crashed(self):
        assert [row.note for row in self.club.rows("inbox") if row.state == "set aside"] == []

    @invariant()
    def all_mail_is_sent_but_receipts_that_wait_for_the_bot(self):
        for row in self.club.rows("outbox"):
            if row.state != "sent":
                assert (row.state, row.note, row.notice["kind"]) == ("waiting", None, "receipt")
                assert self.club.game(row.game_id).level
                assert self.club.now < row.due_at <= row.queued_at + WAIT_FOR_PROGRAM

    @invariant()
    def each_game_replays_and_has_one_result_and_one_rating_change(self):
        changes = Counter(row.game_id for row in self.club.rows("rating_changes"))
        for number, record in enumerate(notation.read(BytesIO(self.club.site.get("/games.pgn").data)), 1):
            game = self.club.game(number)
            assert (record.end.fen(), record.result, len(record.turns)) == (game.fen, game.result, game.ply)
            assert changes[number] == (2 if game.rated and not game.is_running else 0)
            assert "secret" not in str(record)
            if not game.is_running or number in self.results:
                assert self.results.setdefault(number, (game.result, game.fen)) == (game.result, game.fen)

    @invariant()
    def nothing_private_is_in_anyone_elses_mail(self):
        for mail in self.club.sent[self.checked :]:
            whole = mail.text + mail.html
            assert all(mail.to in self.may_read[word] for word in re.findall(r"secret\d+x", whole))
            for line in re.findall(r"\bif [A-Z]\S+ then [A-Z][-+~@=,/\w]+", whole):
                assert line in self.typed[mail.to] or "TURN" in line
        self.checked = len(self.club.sent)


def test_anything_goes(new_club):
    runs = int(os.environ.get("RANDOM_CLUBS", 3))
    run_state_machine_as_test(
        lambda: AnythingGoes(new_club()), settings=settings(max_examples=runs, stateful_step_count=40)
    )
