"""What a tournament does to one of its games, as that game's mail tells it."""

from enum import StrEnum

from notation import Side
from notation.messages import Message, msg
from pbem.features.tournaments.store import number_in
from pbem.play.games.events import GameCorrected, GameEvent
from pbem.play.games.games import StoredGame


class Paired(GameEvent):
    """The event that a tournament has started this game."""

    is_bulk = True

    challenger: Side | None = None  # on a ladder

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        title = msg(
            '"{name}" (tournament {number})', name=game.event or "", number=number_in(game.topic) or 0
        )
        if self.challenger is None:
            return msg(
                "This game is in round {round} of {tournament}.", round=game.round or "", tournament=title
            )
        return msg(
            "{name} challenges {opponent} for their place in {tournament}.",
            name=game.player(self.challenger).name,
            opponent=game.player(self.challenger.other).name,
            tournament=title,
        )


class WhyEnded(StrEnum):
    """The reason for which a tournament ends one of its games."""

    LEFT = "left"
    ABSENT = "absent"
    END_DATE = "end date"
    CANCELLED = "cancelled"
    SCORED = "scored"  # by the organiser


class EndedByTournament(GameEvent):
    """The event that a tournament has ended this game, and not its players."""

    is_bulk = True

    cause: WhyEnded
    side: Side | None = None  # of the player who is no longer in the tournament

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if self.side is not None:
            name = game.player(self.side).name
            if self.cause is WhyEnded.ABSENT:
                return msg(
                    "{name} is out of the tournament for not turning up, and so forfeits this game.",
                    name=name,
                )
            return msg("{name} has left the tournament, and so loses this game.", name=name)
        if self.cause is WhyEnded.END_DATE:
            return msg("The tournament has reached its end date, so this game is drawn. It is not rated.")
        if self.cause is WhyEnded.SCORED:
            return msg("The tournament's organiser has decided this game.")
        return msg("The tournament was cancelled, and this game with it.")


class ForfeitCounted(GameEvent):
    """A warning to a player who did not turn up that a second forfeit puts them out of the round robin."""

    side: Side

    def reaches(self, reader: Side | None) -> bool:
        return reader is self.side

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        return msg(
            "You have forfeited this game. If you forfeit the next too, you are out of the tournament."
        )


class Climbed(GameEvent):
    """The event that the winner of this game has moved up the ladder."""

    side: Side
    place: int

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        return msg(
            "{name} climbs to place {place} on the ladder.",
            name=game.player(self.side).name,
            place=self.place,
        )


class OrganiserCorrected(GameCorrected):
    """The organiser has changed the result of a game that was over."""

    def change(self, game: StoredGame) -> Message:
        if game.is_running or game.result == "*":  # the operator has had the last word
            return super().change(game)
        return msg(
            "The tournament's organiser has changed this game's result to {result}.", result=game.result
        )
