"""A club with members, who enter tournaments and play their games."""

from io import BytesIO

import notation
from pbem.play.actions import playing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games import games
from pbem.play.queues.keys import Scope
from tests.support.mailapp import write
from tests.support.setup import SETUP, account

NAMES = "Ada Bo Cy Di Ed Flo Gus Hal Ida Jo Kim Lu Max Nel Oz Pia Quin Rae".split()  # noqa: SIM905
ORGANISER = "Olga"


def address(name):
    return f"{name.lower()}@example.com"


def to(name, mails):
    return [mail for mail in mails if mail.to == address(name)]


def words(name, mails):
    return "\n".join(mail.text for mail in to(name, mails))


class Members:
    """Each has an account and a mail of ours that shows nothing, so a reply to it needs no confirming."""

    def __init__(self, club, count):
        self.club, self.names, self._keyed = club, NAMES[:count], {}
        with club.database.write() as db:
            for name in [*self.names, ORGANISER]:
                account(db, address(name), name, club.now)

    def send(self, name, text):
        if name not in self._keyed:
            mails = to(name, self.club.deliver(write(address(name), "tournaments")))
            self._keyed[name] = next(
                mail for mail in mails if mail.headers["Auto-Submitted"] == "auto-replied"
            )
        return self.club.reply(self._keyed[name], text, From=address(name), quote=False)

    def refused(self, name, text):
        """The words of the refusal."""
        (answer,) = self.send(name, text)
        assert answer.kind == "refused", answer
        return answer.text

    def open(self, terms="round-robin evoq", joining=None):
        """Olga makes the first tournament, and they join. Returns the mail that the last join causes."""
        name = ("open", terms, tuple(self.names), joining if joining is None else tuple(joining))
        return self._opening(name, lambda: self._open(terms, joining))

    def _opening(self, name, step):
        mails, keyed = self.club.opening(name, lambda: (step(), dict(self._keyed)))
        self._keyed |= keyed
        return list(mails)

    def _open(self, terms, joining):
        (made,) = self.send(ORGANISER, f"tournament new {terms} named Spring Cup")
        assert made.kind == "info", made
        mails = []
        for name in self.names if joining is None else joining:
            mails = self.send(name, "join 1")
        return mails

    def start(self, terms="round-robin evoq"):
        self.open(terms)
        return self._opening("tournament start", lambda: self.send(ORGANISER, "tournament start 1"))

    def running(self, name=None):
        with self.club.database.read() as db:
            found = [games.get(db, number) for number in games.running_ids(db)]
        return [game for game in found if name in (None, game.white.name, game.black.name)]

    def game_of(self, one, other):
        return next(game for game in self.running(one) if other in (game.white.name, game.black.name))

    def act(self, game, player, action, *arguments):
        """As the player's mail would, and much more quickly."""
        self.club.wait(seconds=1)
        with self.club.database.write() as db:
            work = UnitOfWork(db, SETUP, self.club.now, player=player)
            work.act_on(Scope(game.id, games.get(db, game.id).revision))
            action(work, *arguments)
            work.announce()
            return games.get(db, game.id)

    def move(self, game, plies=1):
        for _ in range(plies):
            game = self.act(
                game, game.to_move, playing.play_turn, str(next(iter(game.position.legal_turns())))
            )
        return game

    def end(self, game, winner=None):
        """Once both have moved, the loser resigns. With no winner, they agree to a draw."""
        game = self.move(game, max(0, 2 - game.ply))
        for player in (game.white, game.black):
            if player.name != winner:
                self.act(game, player, playing.resign if winner else playing.draw)

    def beat(self, winner, loser):
        self.end(self.game_of(winner, loser), winner)
        return self.club.run()

    def play_out(self, winner=min):
        """By default the first in the alphabet wins."""
        while running := self.running():
            self.end(running[0], winner(running[0].white.name, running[0].black.name))
            while self.club.timers.run_next():
                pass

    def json(self, number=1):
        return self.club.site.get(f"/tournaments/{number}.json").json

    def table(self, number=1):
        return [(row["place"], row["name"], row["points"]) for row in self.json(number)["standings"]]

    def order(self):
        return [name for _, name, _ in self.table()]

    def records(self, number=1):
        text = self.club.site.get(f"/tournaments/{number}.pgn").data
        return list(notation.read(BytesIO(text))) if text else []
