"""Players bounce and defer our mail, hide and leave, while the provider and the server fail at random.

The test keeps its own account of each turn, from what the players and the relay did, and holds the server's
clocks to it. One run has every kind of trouble. The others have one kind each and much of it, since some
rules matter only when the same thing goes wrong again and again.
"""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, cycle
from random import Random

import pytest

from pbem.features.reviews.actions import Reviewer
from pbem.mail.blame import Blame, blame_for
from pbem.mail.send.transports import DeliveryError
from pbem.play.actions import playing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks import clocks, pauses
from pbem.play.clocks.pauses import PauseCause
from pbem.play.games import games
from pbem.play.games.games import Termination
from pbem.play.games.terms import Terms, read_control
from pbem.play.notices.game_status import GameStatus
from pbem.play.queues import backlog
from tests.features.reviews.test_reviews import BLANK
from tests.support.mailapp import bounce, reply, write
from tests.support.setup import account
from tests.support.tournaments import address
from tests.web.test_link_play import token_of

SEEDS = range(int(os.environ.get("RANDOM_CLUBS", "1")))
STEP, NO_TIME = timedelta(hours=8), timedelta(0)
WITHIN_A_STEP = timedelta(hours=1)  # that mail and retries may take, and the account does not count
CONTACT, POSTMASTER = "secretary@example.org", "postmaster@example.org"
CLOCKS = ("1d+1d/1d", "3d+0d/3d", "2d+1d/3d")
START = "4ss/6/6/6/6/SS4 w - - 1"  # from which players can walk about for a long time
STALLING = ("bouncing", "deferring", "writing to the postmaster")
MOODS = ("silent", "slow", "bouncing until the last moment", *STALLING)
COMMANDS = ("stop", "stop", "start", "start", "digest on", "digest off", "vacation 2")
REGULARS = ("Name0", "Name1")  # who never leave, so that all their news must arrive
DEFERRALS = ("450 4.2.0 Greylisted", "421 4.7.0 Later", "550 Daily quota exceeded", "554 Rejected")
ON_TIME = (Termination.TIME_FORFEIT, Termination.FORFEIT, Termination.CANCELLED)
FAULTS = ("server down", "relay down", "relay refuses all", "moves crash")


@dataclass(frozen=True)
class Troubles:
    """What may happen in one run, and the chance in each step that a fault begins or a mood changes."""

    moods: tuple[str, ...] = ()  # that players may be in, when they are not prompt
    faults: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    deferrals: tuple[str, ...] = DEFERRALS
    chance: float = 0.3
    review_chance: float = 0.15
    has_tournaments: bool = False
    steps: int = 30


RUNS = {
    "all": Troubles(("prompt", *MOODS), FAULTS, COMMANDS, chance=0.1, steps=70),
    **{mood: Troubles((mood,), steps=12) for mood in STALLING},
    "deferring as a relay would": Troubles(("deferring",), deferrals=("421 4.7.0 Later",), steps=6),
    "stalling in every turn": Troubles(("bouncing until the last moment",), chance=0),
    **{fault: Troubles(faults=(fault,)) for fault in FAULTS},
    "late bounces": Troubles(("silent", "slow") * 2, review_chance=0.3, steps=45),
    "late bounces and no reviews": Troubles(("silent", "slow") * 2, review_chance=0, steps=45),
    "leaving": Troubles(("bouncing",) * 3, commands=("digest on", "digest off"), steps=16),
    "tournaments": Troubles(("silent",) * 3, review_chance=0, has_tournaments=True, steps=45),
}


@dataclass
class Turn:
    """The test's own account of one turn."""

    player: str
    allowance: timedelta
    is_held_up: bool  # a fault that lasts keeps its mail from leaving, or its move from being played
    least: timedelta = NO_TIME  # the time that has passed with no fault and no vacation
    most: timedelta = NO_TIME  # the time in which its player may have been able to move
    deadline: datetime | None = None  # the latest, unless its player has done something that may move it


class World:
    """A club with three players at a time, and the providers between them."""

    def __init__(self, club, troubles, seed, monkeypatch):
        self.club, self.troubles, self.chance, self.numbers = club, troubles, Random(seed), count()
        self.step_began, self.fault, self.fault_ends, self.has_refused = club.now, None, None, False
        self.players, self.moods, self.hiding = {}, {}, defaultdict(set)
        self.boards, self.mails_read, self.has_spoken = {}, 0, False
        self.games, self.turns, self.reopened, self.reviewed = {}, {}, Counter(), set()
        self.mailed_first, self.tournaments = {}, {}
        self.reviewer = Reviewer(club.database, club.clock, lambda _: BLANK)
        self.real_play_turn, club.relay_fault = playing.play_turn, self.relay
        monkeypatch.setattr(playing, "play_turn", self.play_turn)
        self.fill_up()
        self.run()
        self.moods = dict(zip(self.players, cycle(troubles.moods)))

    # The server and its provider

    def relay(self, recipient):
        error = None
        if self.fault == "relay down":
            error = DeliveryError("the relay failed")
        elif self.fault == "relay refuses all":
            error = DeliveryError("554 Rejected", Blame.THIS_MAIL, answers_recipient=True)
        elif self.moods.get(name_of(recipient)) == "deferring":
            words = self.chance.choice(self.troubles.deferrals)
            error = DeliveryError(words, blame_for(words), answers_recipient=True)
        self.has_refused |= error is not None and error.blame is Blame.RELAY
        return error

    def play_turn(self, work, text):
        if self.fault == "moves crash":
            self.turns[work.game.id, work.game.ply].is_held_up = True
            raise RuntimeError("A bug")
        return self.real_play_turn(work, text)

    def run(self):
        """Lets the server work, has the players read their mail, and checks all that must always hold."""
        self.has_refused = False
        self.club.run()
        for _ in range(3 if self.has_refused and self.fault != "relay down" else 0):
            self.club.after(minutes=4)  # for which the sender may leave the relay alone
        for mail in self.club.sent[self.mails_read :]:
            if mail.fen and mail.kind in ("turn", "reminder"):
                self.boards[name_of(mail.to), int(mail.headers["X-PBEM-Game"])] = mail
        self.mails_read = len(self.club.sent)
        self.check()

    def mend(self):
        """Does what the operator does once a fault is over."""
        with self.club.database.write() as db:
            for item in backlog.items(db, ["set aside", "failed"], 1000):
                if not re.search("postmaster|stays lost", item.note):
                    backlog.retry(db, item, self.club.now)
        for turn in self.turns.values():
            turn.is_held_up = False

    def review(self):
        while self.reviewer.run_next():
            pass
        self.reviewed |= {row.game_id for row in self.club.rows("reviews")}

    # The players

    def fill_up(self):
        """Replaces players who have left, and starts a game for each pair that has none."""
        with self.club.database.write() as db:
            work = UnitOfWork(db, self.club.settings, self.club.now)
            while len(self.players) < 3:
                name = f"Name{next(self.numbers)}"
                self.players[name] = account(db, address(name), name, self.club.now)
            people = list(self.players.values())
            for one, other in zip(people, people[1:] + people[:1], strict=True):
                if not any(other in (game.white, game.black) for game in games.running(db, one)):
                    terms = Terms("vocare", "white", fen=START, clock=self.chance.choice(CLOCKS))
                    work.start_game(one, other, terms)
            work.announce()

    def hold_tournament(self):
        """Starts a round robin of two or three players, which ends about when a first turn runs out."""
        number, last_day = len(self.tournaments) + 1, (self.club.now + timedelta(days=4)).date()
        terms = f"round-robin vocare clock {CLOCKS[0]} ends {last_day} named Cup {number}"
        self.command("Name0", f"tournament new {terms}")
        for name in list(self.players)[: 2 + number % 2]:
            self.command(name, f"join {number}")
        self.command("Name0", f"tournament start {number}")
        assert self.tournaments[number].status == "running"

    def answer(self, name, game, mail):
        """Answers a mail that calls a player to move, as their mood is."""
        mood = self.moods.get(name, "prompt")
        if mood in ("slow", "bouncing until the last moment"):
            deadline = self.turns[game.id, game.ply].deadline or self.club.now
            meanwhile = "silent" if mood == "slow" else "bouncing"
            mood = meanwhile if deadline > self.club.now + STEP else "prompt"
        if not game.is_running:  # whoever has lost is likely to try a bounce, sooner or later
            if self.chance.random() < 0.5:
                self.club.store(bounce(self.boards.pop((name, game.id)), "5.7.1"), envelope_sender="")
        elif mood == "bouncing":
            self.club.store(bounce(mail, "5.7.1"), envelope_sender="")
        elif mood == "writing to the postmaster":
            self.club.store(reply(mail, "Hello", To=POSTMASTER, quote=False, X_Spam_Flag="YES"))
        elif mood == "deferring":
            self.club.store(reply(mail, "status", quote=False))
        elif mood == "prompt" and "stop" not in self.hiding[name]:
            steps = [turn for turn in map(str, game.position.legal_turns()) if re.fullmatch(r"S..-..", turn)]
            by_mail, by_link = self.chance.sample(sorted(steps), 2)
            self.club.store(reply(mail, f"{by_mail}\nsay word{next(self.numbers)}x", quote=False))
            self.has_spoken = True
            if not self.fault and self.chance.random() < 0.1:
                self.mailed_first[game.id, game.ply] = by_mail
                token = token_of(self.club, mail, game.id)
                self.club.site.post(f"/games/{game.id}/move", data={"token": token, "turn": by_link})
            del self.boards[name, game.id]
            if self.is_away(self.players[name]):  # a turn ends that
                self.forget_deadlines(name)

    def command(self, name, text):
        """Sends a command in a new mail, and confirms it if the question arrives."""
        sent = len(self.club.sent)
        self.club.store(write(address(name), text))
        self.run()
        asked = [mail for mail in self.club.sent[sent:] if (mail.to, mail.kind) == (address(name), "confirm")]
        if not asked:
            return
        self.club.store(reply(asked[-1], "yes", quote=False))
        if text in ("stop", "digest on"):
            self.hiding[name].add(text)
        elif text in ("start", "digest off"):
            self.hiding[name].discard({"start": "stop", "digest off": "digest on"}[text])
        elif text == "delete account":
            del self.players[name]
        elif text.startswith("vacation"):
            self.forget_deadlines(name)
        self.run()

    def is_away(self, player):
        theirs = (row for row in self.club.rows("pauses") if row.player_id == player.id)
        return any(row.cause == "vacation" and row.ended_at > self.club.now for row in theirs)

    def forget_deadlines(self, name):
        for turn in self.turns.values():
            turn.deadline = None if turn.player == name else turn.deadline

    # Time

    def step(self, is_calm=False):
        self.pass_time()
        is_mended = self.fault and self.fault_ends <= self.club.now
        self.fault = None if is_mended else self.fault
        if self.fault != "server down":
            with self.club.database.write() as db:
                pauses.show_life(db, PauseCause.WORKER, self.club.now, STEP * 1.5)
        if not self.fault:
            self.mend()
            self.run()
        if is_mended:
            self.visit()
        if self.troubles.faults and not (self.fault or is_calm) and self.happens():
            self.fault = self.chance.choice(self.troubles.faults)
            self.fault_ends = self.club.now + STEP * self.chance.choice((2, 5, 16))
        if self.fault != "server down":
            self.play(is_calm)

    def happens(self):
        return self.chance.random() < self.troubles.chance

    def pass_time(self):
        for game in (game for game in self.games.values() if game.is_running):
            turn = self.turns[game.id, game.ply]
            turn.most += NO_TIME if self.fault == "server down" or turn.is_held_up else STEP
            turn.least += NO_TIME if self.fault or self.is_away(game.to_move) else STEP
        self.club.now = self.step_began = self.step_began + STEP

    def play(self, is_calm):
        if self.chance.random() < self.troubles.review_chance:
            self.review()
        for name in [] if is_calm else list(self.players):
            if self.happens():
                self.moods[name] = self.chance.choice(("prompt", *self.troubles.moods))
            if self.troubles.commands and not self.fault and self.happens():
                is_leaving = name not in REGULARS and self.chance.random() < 0.6
                self.command(
                    name, "delete account" if is_leaving else self.chance.choice(self.troubles.commands)
                )
        for (name, number), mail in list(self.boards.items()):
            if name in self.players and mail.fen == self.games[number].fen:
                self.answer(name, self.games[number], mail)
        if not is_calm:
            self.fill_up()
        self.run()
        is_over = all(each.status == "finished" for each in self.tournaments.values())
        if self.troubles.has_tournaments and is_over and not is_calm:
            self.hold_tournament()
        if list(self.moods.values()).count("deferring") > 1:
            self.visit()

    def visit(self):
        """Has a stranger write. That the relay takes the answer shows that it is not refusing everyone."""
        self.club.store(write(f"visitor{next(self.numbers)}@example.net", "help"))
        self.run()

    # What must hold

    def check(self):
        with self.club.database.read() as db:
            for game in map(games.load, db.execute(games.STORED_GAMES).all()):
                before, self.games[game.id] = self.games.get(game.id), game
                if game.is_running:
                    self.check_clock(game, GameStatus(db, game, self.club.now).summary(None).clock.deadline)
                is_lost = before and before.is_running and game.termination in ON_TIME
                if is_lost and self.have_stayed(game):
                    turn = self.turns[game.id, game.ply]
                    assert turn.most >= turn.allowance - WITHIN_A_STEP, (
                        f"game {game.id} was lost by our fault"
                    )
                if before and game.is_running and not before.is_running:
                    self.reopened[game.id, game.to_move] += 1
                    assert self.reopened[game.id, game.to_move] == 1, f"game {game.id} was reopened twice"
                    assert game.id not in self.reviewed, f"game {game.id} was reopened after its review"
                if (
                    by_mail := before
                    and game.ply > before.ply
                    and self.mailed_first.get((game.id, before.ply))
                ):
                    assert games.turns_of(db, game)[before.ply] == by_mail, "a link overtook a mail"
        for after in self.club.rows("tournaments") if self.troubles.has_tournaments else ():
            before, self.tournaments[after.id] = self.tournaments.get(after.id), after
            if before and before.status != "open":
                assert after.ends_at == before.ends_at, f"the end of tournament {after.id} moved"
                assert (before.status, after.status) != ("finished", "running"), f"{after.id} was reopened"

    def check_clock(self, game, deadline):
        name = game.to_move.name
        anyone_hides = self.hiding[game.white.name] or self.hiding[game.black.name]
        is_untold = self.fault in ("relay down", "relay refuses all") and not anyone_hides
        fresh = Turn(name, clocks.banked(game, game.position.side), is_untold)
        turn = self.turns.setdefault((game.id, game.ply), fresh)
        assert deadline >= (turn.deadline or deadline), f"a deadline in game {game.id} moved earlier"
        turn.deadline = deadline
        own = (each for (number, _), each in self.turns.items() if (number, each.player) == (game.id, name))
        over = sum((max(each.least - each.allowance, NO_TIME) for each in own), NO_TIME)
        assert over <= read_control(game.clock).start + 2 * STEP, f"game {game.id} is past its bound"

    def have_stayed(self, game):
        return game.white.name in self.players and game.black.name in self.players

    def check_news(self):
        """Each word that was passed on is in one mail to the opponent, and no warning came twice."""
        said, heard, warnings = {}, Counter(), Counter()
        for mail in {mail.headers["Message-ID"]: mail for mail in self.club.sent}.values():
            text, number = " ".join(mail.text.split()), mail.headers["X-PBEM-Game"]
            own = re.findall(r'You said: "(word\d+x)"', text)
            said |= dict.fromkeys(own, number)
            if mail.kind not in ("refused", "confirm"):  # which quote their reader
                heard.update(set(re.findall(r"word\d+x", text)) - set(own))
            warnings.update(re.findall(r"In game \d+, mail to \w+", text))
            if number:
                warnings.update((mail.to, number, who) for who in re.findall(r"trouble reaching (\w+)", text))
        for word, number in said.items():
            fewest = 1 if self.have_stayed(self.games[int(number)]) else 0
            assert fewest <= heard[word] <= 1, f"{word} was not told once"
        assert set(warnings.values()) <= {1}, "a warning was not told once"
        assert said or not self.has_spoken, "words were typed, and none was passed on"


def name_of(mailbox):
    return mailbox.partition("@")[0].title()


@pytest.mark.sqlite_only
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("troubles", RUNS.values(), ids=RUNS)
def test_time_is_fair_to_both_players(new_club, monkeypatch, troubles, seed):
    monkeypatch.setattr("notation.to_png", lambda _: b"picture")  # to save time
    world = World(new_club(PBEM_CONTACT=CONTACT), troubles, seed, monkeypatch)
    for _ in range(troubles.steps):
        world.step()
    stalling = [mood for mood in troubles.moods if mood in STALLING]
    world.moods = dict(zip(world.players, [*stalling, *["silent"] * 3], strict=False))
    while world.fault or any(game.is_running for game in world.games.values()):
        world.step(is_calm=True)
    world.moods = dict.fromkeys(world.players, "silent")
    world.step(is_calm=True)
    for name in world.players:
        world.command(name, "start")
        world.command(name, "digest off")
    world.step(is_calm=True)
    world.check_news()
    assert world.has_spoken or seed > 0  # a few of the other seeds give nobody a chance to move
