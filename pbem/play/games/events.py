"""What happens in a game. An event names a side and not a player, whose name may change before it is told."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import ClassVar

from notation import Side
from notation.messages import Message, msg, sentences
from pbem.play import times
from pbem.play.events import Event, Placement, template
from pbem.play.games.games import Offer, StoredGame
from pbem.play.games.ratings import Rating
from pbem.play.games.terms import describe_clock
from pbem.play.report import said


class GameEvent(Event):
    """Something that has happened in a game. It is told beside the board."""

    placement = Placement.NEWS
    is_public: ClassVar[bool] = True  # watchers hear of it too

    def tell(self, game: StoredGame, reader: Side | None) -> Message | None:
        """Returns the event in words for a side, or with None for a watcher.

        By default that is its `sentence`. If it has a `side`, that may use `{name}` and `{opponent}`.
        """
        side = vars(self).get("side")
        return Message(self.sentence, None, vars(self) | ({} if side is None else _names(game, side)))

    def reaches(self, reader: Side | None) -> bool:
        """Returns whether a side is told of the event. None asks about watchers."""
        return self.is_public or reader is not None

    def reminds(self, reader: Side | None) -> bool:
        """Returns whether the event makes that reader's mail a reminder."""
        return False

    def is_implied(self, game: StoredGame) -> bool:
        """Returns whether the game's state in a mail already says this, so that the event can be left out."""
        return False


class PrivateEvent(GameEvent):
    """An event that the players are told of, and watchers are not."""

    is_public = False


class ChallengeAccepted(GameEvent):
    side: Side
    sentence = template("{name} accepted the challenge.")


class SeekMatched(GameEvent):
    sentence = template("Your seek has found an opponent.")


class GameStarted(GameEvent):
    ratings: list[Rating]  # White's and Black's, if it is rated
    placement = Placement.ASIDE

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        names = {"white": game.white.name, "black": game.black.name}
        told = [msg("{white} has White and {black} has Black.", **names)]
        if game.dice:
            white, black = game.dice.split("-")
            told.append(
                msg(
                    "White rolled {white} and Black rolled {black}, so {side} starts.",
                    white=white,
                    black=black,
                    side=game.start.side.label,
                )
            )
        told.append(
            msg("Clocks: {terms}", terms=describe_clock(game.clock, game.is_soft))
            if game.clock
            else msg("There is no clock.")
        )
        if self.ratings:
            white, black = map(str, self.ratings)
            rated = msg(
                "The game is rated: {white} has {white_rating} and {black} has {black_rating} points.",
                white_rating=white,
                black_rating=black,
                **names,
            )
            is_doubtful = any(each.is_provisional for each in self.ratings)
            told.append(
                sentences(rated, msg("A ? marks a rating that rests on few games.") if is_doubtful else None)
            )
        return sentences(*told)


class TurnPlayed(GameEvent):
    side: Side
    turn: str

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if self.side is reader:
            return msg("You played {turn}.", turn=self.turn)
        return msg("{name} played {turn}.", turn=self.turn, **_names(game, self.side))


class PassForced(GameEvent):
    side: Side
    sentence = template("{name} had no legal turn and passed.")


class TurnReverted(GameEvent):
    side: Side  # that had it taken back
    turn: str
    sentence = template("{name} reverted {turn}, a repetition. {opponent} must choose another turn.")


class UndoGranted(GameEvent):
    side: Side  # that granted it
    turn: str
    has_later_turns: bool

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if self.has_later_turns:
            return msg(
                "{name} let {opponent} take back {turn}, and what followed it.",
                turn=self.turn,
                **_names(game, self.side),
            )
        return msg("{name} let {opponent} take back {turn}.", turn=self.turn, **_names(game, self.side))


class Ending(StrEnum):
    BY_THE_RULES = "by the rules"
    RESIGNED = "resigned"
    WITHDREW = "withdrew"
    DRAW_ACCEPTED = "draw accepted"
    DRAW_CLAIMED = "draw claimed"
    OUT_OF_TIME = "out of time"
    NEVER_MOVED = "never moved"
    DECIDED = "decided"
    CANCELLED = "cancelled"


_ENDINGS = {
    Ending.RESIGNED: template("{name} resigned."),
    Ending.WITHDREW: template("{name} withdrew before playing a turn."),
    Ending.DRAW_ACCEPTED: template("{name} accepted the draw."),
    Ending.DRAW_CLAIMED: template("{name} claimed a draw, as this position keeps coming back."),
    Ending.OUT_OF_TIME: template("{name} ran out of time."),
    Ending.NEVER_MOVED: template("{name} never played a turn, and the time for it has run out."),
    Ending.DECIDED: template("The operator has decided this game."),
    Ending.CANCELLED: template("The operator has cancelled this game."),
}


class GameEnded(GameEvent):
    ending: Ending
    side: Side | None = None  # whose act or whose clock ended it

    def is_implied(self, game: StoredGame) -> bool:
        needs_a_reason = self.ending in (Ending.WITHDREW, Ending.NEVER_MOVED, Ending.CANCELLED)
        return not (needs_a_reason or game.is_running)

    def tell(self, game: StoredGame, reader: Side | None) -> Message | None:
        if self.ending is Ending.BY_THE_RULES:
            return None  # the result, or another event, says it all
        name = "" if self.side is None else game.player(self.side).name
        return Message(_ENDINGS[self.ending], None, {"name": name})


class GameReopened(GameEvent):
    """A game that was lost on time goes on, because the mail that told its player to move never arrived."""

    sentence = template(
        "This game goes on. Its time ran out while our mail did not arrive, so that result does not count."
    )


class GameCorrected(GameEvent):
    """A finished game was given another result, cancelled or reopened."""

    former_result: str

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        former = msg("The earlier result, {result}, no longer counts.", result=self.former_result)
        return sentences(self.change(game), None if self.former_result == "*" else former)

    def change(self, game: StoredGame) -> Message:
        """Returns the sentence that says who has changed what."""
        if game.is_running:
            return msg("The operator has reopened this game, and it goes on from where it ended.")
        if game.result == "*":
            return msg("The operator has cancelled this game.")
        return msg("The operator has changed this game's result to {result}.", result=game.result)


class TurnsPutBack(GameEvent):
    turns: list[str]

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        return msg("The lost turns are back: {turns}.", turns=" ".join(self.turns))


class RatingsChanged(GameEvent):
    before: list[Rating]  # White's and Black's
    after: list[Rating]
    placement = Placement.ASIDE

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        return msg(
            "This takes {white} from {white_before} to {white_after} and {black} from {black_before} to "
            "{black_after} in the {game} ratings.",
            white=game.white.name,
            black=game.black.name,
            white_before=str(self.before[0]),
            white_after=str(self.after[0]),
            black_before=str(self.before[1]),
            black_after=str(self.after[1]),
            game=game.rules.title,
        )


class OfferMade(PrivateEvent):
    side: Side
    offer: Offer
    turn: str = ""  # that is to be taken back, or those to put back

    def is_implied(self, game: StoredGame) -> bool:
        return self.offer == game.offer

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        name = game.player(self.side).name
        match self.offer:
            case Offer.DRAW:
                return msg("{name} offers a draw.", name=name)
            case Offer.UNDO:
                return msg("{name} asks to take back {turn}.", name=name, turn=self.turn)
            case Offer.PUT_BACK:
                return msg(
                    "{name} asks to put back these turns, which the server has lost: {turns}.",
                    name=name,
                    turns=self.turn,
                )


class OfferDeclined(PrivateEvent):
    side: Side
    offer: Offer
    is_by_turn: bool = False

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if self.offer == Offer.PUT_BACK:
            return msg("The lost turns are not put back.")
        if self.offer == Offer.DRAW and self.is_by_turn:
            return msg("That declines the offer of a draw.")
        if self.is_by_turn:
            return msg("That declines the request to undo.")
        if game.player(self.side).is_program:
            return msg("The computer declines the draw. It always plays on.")
        if self.offer == Offer.DRAW:
            return msg("{name} declined the offer of a draw.", **_names(game, self.side))
        return msg("{name} declined the request to undo.", **_names(game, self.side))


class Restored(PrivateEvent):
    """The server was restored from a backup, so the game may have lost its latest turns."""

    sentence = template(
        "The server was restored from a backup, and this is where the game stands now. If later turns are "
        "missing, reply to the newest mail that shows them, with its text quoted, and we will offer to put "
        "them back."
    )


class Said(PrivateEvent):
    side: Side
    pieces: list[str]  # an address was left out between each two
    placement = Placement.TALK

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        return said(game.player(self.side).name, self.pieces)


class VacationChanged(PrivateEvent):
    side: Side
    until: datetime | None  # None when it is over

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if self.until:
            return msg(
                "{name} is on vacation until {moment}, and their clock is stopped.",
                moment=times.moment(self.until),
                **_names(game, self.side),
            )
        return msg("{name} is back from vacation.", **_names(game, self.side))


class SoftClockRanOut(PrivateEvent):
    side: Side

    def reminds(self, reader: Side | None) -> bool:
        return reader is self.side

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if reader is self.side:
            return msg(
                "Your clock has run out. You can still move, until {opponent} claims the win.",
                **_names(game, self.side),
            )
        return msg(
            '{name}\'s clock has run out. You may wait, or reply "claim" to win the game.',
            **_names(game, self.side),
        )


class OneSidedEvent(PrivateEvent):
    """An event that only one of the players is told of."""

    side: Side

    def reaches(self, reader: Side | None) -> bool:
        return reader is self.side


class Reminded(OneSidedEvent):
    time: timedelta  # the time left, or in a game with no clock the time spent

    def reminds(self, reader: Side | None) -> bool:
        return True

    def is_implied(self, game: StoredGame) -> bool:
        return bool(game.clock)

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if game.clock:
            return msg(
                "A reminder: you have {time} left for your turn against {opponent}.",
                time=times.span(self.time),
                **_names(game, self.side),
            )
        return msg(
            "A reminder: you have had {time} for your turn against {opponent}.",
            time=times.span(self.time),
            **_names(game, self.side),
        )


class LinesTried(OneSidedEvent):
    """A side's conditional lines were compared with the opponent's turn, and one matched or none did."""

    has_met: bool
    is_repetition: bool
    placement = Placement.ASIDE

    def tell(self, game: StoredGame, reader: Side | None) -> Message:
        if not self.has_met:
            return msg("None of your conditional lines met that turn, so they are dropped.")
        if self.is_repetition:
            return msg(
                "That turn is a repetition, so the choice is yours, and your conditional lines are dropped."
            )
        return msg("Your conditional line met that turn.")


def _names(game: StoredGame, side: Side) -> dict[str, str]:
    return {"name": game.player(side).name, "opponent": game.player(side.other).name}
