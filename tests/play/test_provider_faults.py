"""Two players answer each mail within the hour, while providers, clocks and disks fail at random."""

import io
import os
import re
from collections import Counter
from datetime import timedelta
from random import Random

import pytest

import notation
from pbem.clock import ForwardClock
from pbem.db import backup
from pbem.mail.blame import blame_for
from pbem.mail.receive.imap import ImapPoller
from pbem.mail.send.transports import DeliveryError
from pbem.play.clocks import clocks
from pbem.play.clocks.pauses import PauseCause
from pbem.play.uptime import Pulse
from tests.support.mailapp import SERVER, bounce, reply, write

SEEDS = range(int(os.environ.get("RANDOM_CLUBS", "2")))
HOURS = 100
TERMS = "vocare white clock 6h+6h/6h from 4ss/6/6/6/6/SS4 w - - 1"  # most turns are legal in many positions
SIDES = {"ada@example.com": notation.Side.WHITE, "bo@example.net": notation.Side.BLACK}
REFUSALS = (
    "421 4.7.0 Try again later",
    "450 4.2.0 Greylisted",
    "452 4.2.2 The mailbox is full for now",
    "535 5.7.8 Username and Password not accepted",
    "550 Daily message quota exceeded",
    "554 Message rejected: Email address is not verified",
    "554 5.2.0 SubmissionQuotaExceededException",
    "550 5.1.8 Sender address rejected: User unknown",
)
WORDS = ("message", "rejected", "error", "denied", "transaction", "failed", "service", "sorry", "abuse")


class World:
    """A club, its players, and the providers between them."""

    def __init__(self, new_club, seed, mailbox):
        self.new_club, self.chance, self.mailbox = new_club, Random(seed), mailbox
        self.skew, self.lasting, self.bounces, self.backup = timedelta(), {}, [], None
        self.meant, self.happened = set(), Counter()
        if mailbox:
            mailbox.client.create_folder("Unwanted")
        club = new_club()
        self.unread = club.start(TERMS)
        self.start(club)

    def start(self, club):
        self.club = club
        club.clock_in_use = ForwardClock(lambda: club.now + self.skew)
        club.relay_fault = self.relay
        self.pulse = Pulse(club.database, PauseCause.WORKER, club.clock_in_use, every_seconds=7200)
        self.poller = self.mailbox and ImapPoller(
            club.database, self.mailbox.url, SERVER, club.clock, lambda: None, every_seconds=7200
        )

    def stop(self):
        if self.poller:
            self.poller.close()

    def relay(self, recipient):
        if "slow relay" in self.lasting:
            self.club.wait(minutes=9)
        if "refusing relay" in self.lasting or (
            "refusing one" in self.lasting and recipient.startswith("bo")
        ):
            made_up = (
                f"{self.chance.choice((421, 451, 500, 550, 554))} {' '.join(self.chance.sample(WORDS, 3))}"
            )
            words = self.chance.choice((*REFUSALS, made_up, made_up))
            return DeliveryError(words, blame_for(words))
        return None

    def post(self, message, may_be_junk=False):
        if self.mailbox:
            folder = "Unwanted" if may_be_junk and "junk" in self.lasting else "INBOX"
            self.mailbox.send(message, folder, msg_time=self.club.now)
        else:
            self.club.store(message)

    def answer(self, mail):
        """A player moves whenever a mail shows that it is their turn."""
        if mail.fen and (position := notation.GAMES["vocare"].from_fen(mail.fen)).side is SIDES.get(mail.to):
            steps = [turn for turn in map(str, position.legal_turns()) if re.fullmatch(r"S..-..", turn)]
            turn = self.chance.choice(sorted(steps))
            self.meant.add((mail.fen, turn))
            self.post(reply(mail, turn), may_be_junk=True)

    def break_something(self):
        fault = self.chance.choice(
            ("slow relay", "refusing relay", "refusing one", "swallowing", "junk", "flood", "step", "restore")
        )
        self.happened[fault] += 1
        if fault == "flood":
            for number in range(25):
                self.post(write(f"{self.chance.random()}@spam.example", f"Offer {number}"))
        elif fault == "step":
            self.skew = timedelta(days=self.chance.choice((30, -30, 1, -1)))
        elif fault == "restore":
            self.restore()
        else:
            self.lasting[fault] = self.club.now + timedelta(hours=self.chance.randint(1, 20))

    def restore(self):
        if self.backup:
            self.stop()
            club = self.new_club()
            club.now = self.club.now + timedelta(hours=self.chance.randint(0, 48))
            assert club.pbem("restore", "-", stdin=self.backup).exit_code == 0
            self.start(club)
            self.backup = None

    def hour(self, is_calm):
        self.club.wait(hours=1)
        self.skew = timedelta()
        self.lasting = {name: end for name, end in self.lasting.items() if end > self.club.now}
        if not self.backup and self.chance.random() < 0.2 and self.club.game().is_running:
            backup.write(self.club.database, file := io.BytesIO())
            self.backup = file.getvalue()
        if not is_calm and self.chance.random() < 0.2:
            self.break_something()
        for mail in self.unread:
            self.answer(mail)
        for due in [each for each in self.bounces if each[0] <= self.club.now]:
            self.bounces.remove(due)
            self.post(bounce(due[1], self.chance.choice(("5.7.26", "4.4.1", "5.7.1", "5.0.0"))))
        self.pulse.beat()
        if self.poller:
            self.poller.poll()
        self.unread = [mail for mail in self.club.run() if mail.to in SIDES]
        if "swallowing" in self.lasting:
            self.bounces += [
                (self.club.now + timedelta(hours=self.chance.randint(1, 12)), mail) for mail in self.unread
            ]
            self.unread = []

    def check_the_game_goes_on(self):
        """It may end only past the limit on what one player's trouble can give, and is then reopened."""
        game = self.club.game()
        # A mail that the relay took and has not yet bounced cannot be told from one that arrived.
        if not (game.is_running or self.bounces):
            is_for_operator = any(
                "stays lost on time" in (row.note or "") for row in self.club.rows("outbox")
            )
            assert is_for_operator or not clocks.excuse_left(game), self.happened
            assert self.club.pbem("game", "reopen", 1).exit_code == 0

    def check_turns(self):
        position = notation.GAMES["vocare"].from_fen(self.club.game().start_fen)
        for turn in self.club.turns():
            assert (position.fen(), turn) in self.meant
            position = position.play(position.parse(turn))


@pytest.mark.parametrize(("seed", "way_in"), [(seed, "imap" if seed % 2 else "listener") for seed in SEEDS])
def test_prompt_players_lose_no_game_and_no_turn_is_played_unseen(new_club, request, seed, way_in):
    world = World(new_club, seed, request.getfixturevalue("mailbox") if way_in == "imap" else None)
    try:
        for _ in range(HOURS):
            world.hour(is_calm=False)
            world.check_turns()
            world.check_the_game_goes_on()
        while world.lasting or world.bounces:
            world.hour(is_calm=True)
            world.check_the_game_goes_on()
        before = len(world.club.turns())
        for _ in range(16):
            world.hour(is_calm=True)
            world.check_the_game_goes_on()
        world.check_turns()
        assert (world.club.game().is_running, len(world.club.turns()) > before) == (True, True)
    finally:
        world.stop()
