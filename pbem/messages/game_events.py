"""What happened in a game, in words."""

from notation import Side
from notation.messages import Message, msg, sentences
from pbem.messages import times
from pbem.messages.report import said
from pbem.play import events as e
from pbem.play.events import Ending, GameEvent
from pbem.store.play.games import Offer, StoredGame


def tell(event: GameEvent, game: StoredGame, reader: Side | None) -> list[Message]:
    """The reader is None for a watcher."""
    match event:
        case e.GameStarted():
            return _start(event, game)
        case e.GameEnded():
            return _end(event, game)
    return [_public(event, game, reader) if event.is_public else _private(event, game, reader)]


def _start(event: e.GameStarted, game: StoredGame) -> list[Message]:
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
        msg("Clocks: {terms}", terms=times.clock(game.clock, game.is_soft))
        if game.clock
        else msg("There is no clock.")
    )
    if event.ratings:
        white, black = map(str, event.ratings)
        rated = msg(
            "The game is rated: {white} has {white_rating} and {black} has {black_rating} points.",
            white_rating=white,
            black_rating=black,
            **names,
        )
        is_doubtful = any(each.is_provisional for each in event.ratings)
        told.append(
            sentences(rated, msg("A ? marks a rating that rests on few games.") if is_doubtful else None)
        )
    return told


def _end(event: e.GameEnded, game: StoredGame) -> list[Message]:
    name = "" if event.side is None else game.player(event.side).name
    match event.ending:
        case Ending.BY_THE_RULES | Ending.BY_TOURNAMENT:
            return []  # the result, or another event, says it all
        case Ending.RESIGNED:
            return [msg("{name} resigned.", name=name)]
        case Ending.WITHDREW:
            return [msg("{name} withdrew before playing a turn.", name=name)]
        case Ending.DRAW_ACCEPTED:
            return [msg("{name} accepted the draw.", name=name)]
        case Ending.DRAW_CLAIMED:
            return [msg("{name} claimed a draw, as this position keeps coming back.", name=name)]
        case Ending.OUT_OF_TIME:
            return [msg("{name} ran out of time.", name=name)]
        case Ending.NEVER_MOVED:
            return [msg("{name} never played a turn, and the time for it has run out.", name=name)]
        case Ending.DECIDED:
            return [msg("The operator has decided this game.")]
        case Ending.CANCELLED:
            return [msg("The operator has cancelled this game.")]


def _names(game: StoredGame, side: Side) -> dict[str, str]:
    return {"name": game.player(side).name, "opponent": game.player(side.other).name}


def _public(event: GameEvent, game: StoredGame, reader: Side | None) -> Message:
    match event:
        case e.ChallengeAccepted(side):
            return msg("{name} accepted the challenge.", **_names(game, side))
        case e.SeekMatched():
            return msg("Your seek has found an opponent.")
        case e.TurnPlayed(side, turn) if side is reader:
            return msg("You played {turn}.", turn=turn)
        case e.TurnPlayed(side, turn):
            return msg("{name} played {turn}.", turn=turn, **_names(game, side))
        case e.PassForced(side):
            return msg("{name} had no legal turn and passed.", **_names(game, side))
        case e.TurnReverted(side, turn):
            return msg(
                "{name} reverted {turn}, a repetition. {opponent} must choose another turn.",
                turn=turn,
                **_names(game, side),
            )
        case e.UndoGranted(side, turn, has_later_turns=True):
            return msg(
                "{name} let {opponent} take back {turn}, and what followed it.",
                turn=turn,
                **_names(game, side),
            )
        case e.UndoGranted(side, turn):
            return msg("{name} let {opponent} take back {turn}.", turn=turn, **_names(game, side))
        case e.GameReopened():
            return msg(
                "This game goes on. Its time ran out while our mail did not arrive, so that result does not "
                "count."
            )
        case e.TurnsPutBack(turns):
            return msg("The lost turns are back: {turns}.", turns=" ".join(turns))
        case e.RatingsChanged(before, after):
            return msg(
                "This takes {white} from {white_before} to {white_after} and {black} from {black_before} to "
                "{black_after} in the {game} ratings.",
                white=game.white.name,
                black=game.black.name,
                white_before=str(before[0]),
                white_after=str(after[0]),
                black_before=str(before[1]),
                black_after=str(after[1]),
                game=game.rules.title,
            )
    raise NotImplementedError(f"{type(event).__name__} has no words.")


def _private(event: GameEvent, game: StoredGame, reader: Side | None) -> Message:
    match event:
        case e.OfferMade(side, Offer.DRAW):
            return msg("{name} offers a draw.", **_names(game, side))
        case e.OfferMade(side, Offer.PUT_BACK, turns):
            return msg(
                "{name} asks to put back these turns, which the server has lost: {turns}.",
                turns=turns,
                **_names(game, side),
            )
        case e.OfferDeclined(_, Offer.PUT_BACK):
            return msg("The lost turns are not put back.")
        case e.Restored():
            return msg(
                "The server was restored from a backup, and this is where the game stands now. "
                "If later turns are missing, "
                "reply to the newest mail that shows them, with its text quoted, and we will offer to put "
                "them back."
            )
        case e.OfferMade(side, _, turn):
            return msg("{name} asks to take back {turn}.", turn=turn, **_names(game, side))
        case e.OfferDeclined(_, Offer.DRAW, is_by_turn=True):
            return msg("That declines the offer of a draw.")
        case e.OfferDeclined(is_by_turn=True):
            return msg("That declines the request to undo.")
        case e.OfferDeclined(side) if game.player(side).is_program:
            return msg("The bot declines the draw. It always plays on.")
        case e.OfferDeclined(side, Offer.DRAW):
            return msg("{name} declined the offer of a draw.", **_names(game, side))
        case e.OfferDeclined(side):
            return msg("{name} declined the request to undo.", **_names(game, side))
        case e.Said(side, pieces):
            return said(game.player(side).name, pieces)
        case e.VacationChanged(side, until) if until:
            return msg(
                "{name} is on vacation until {moment}, and their clock is stopped.",
                moment=times.moment(until),
                **_names(game, side),
            )
        case e.VacationChanged(side):
            return msg("{name} is back from vacation.", **_names(game, side))
        case e.SoftClockRanOut(side) if reader is side:
            return msg(
                "Your clock has run out. You can still move, until {opponent} claims the win.",
                **_names(game, side),
            )
        case e.SoftClockRanOut(side):
            return msg(
                '{name}\'s clock has run out. You may wait, or reply "claim" to win the game.',
                **_names(game, side),
            )
        case e.Reminded(side, time) if game.clock:
            return msg(
                "A reminder: you have {time} left for your turn against {opponent}.",
                time=times.span(time),
                **_names(game, side),
            )
        case e.Reminded(side, time):
            return msg(
                "A reminder: you have had {time} for your turn against {opponent}.",
                time=times.span(time),
                **_names(game, side),
            )
        case e.LinesTried(has_met=False):
            return msg("None of your conditional lines met that turn, so they are dropped.")
        case e.LinesTried(is_repetition=True):
            return msg(
                "That turn is a repetition, so the choice is yours, and your conditional lines are dropped."
            )
        case e.LinesTried():
            return msg("Your conditional line met that turn.")
    raise NotImplementedError(f"{type(event).__name__} has no words.")
