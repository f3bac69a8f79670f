"""A game in words: its title, and how it stands."""

from notation import Side
from notation.messages import Message, msg
from pbem.play.games.games import Status, StoredGame, Termination


def title(game: StoredGame, names: tuple[str, ...] = ()) -> Message:
    """`names` stand in for White's and Black's present ones."""
    white, black = names or (game.white.name, game.black.name)
    return msg(
        "{game} game {number}: {white} vs {black}",
        game=game.rules.title,
        number=game.id,
        white=white,
        black=black,
    )


def standing(game: StoredGame) -> Message:
    """Whose turn it is, or how the game ended."""
    if game.is_running:
        return msg("{name} ({side}) is to move.", name=game.to_move.name, side=game.position.side.label)
    if game.status is Status.CANCELLED:
        return msg("The game was cancelled, and does not count.")
    if game.status is Status.UNFINISHED:
        return msg("The record gives no result.")
    return _drawn(game) if game.result == "1/2-1/2" else _won(game, Side(game.result == Side.BLACK.wins))


def _drawn(game: StoredGame) -> Message:
    match game.termination:
        case Termination.TWO_PASSES:
            return msg("The game is a draw: both sides had to pass.")
        case Termination.AGREEMENT:
            return msg("The game is a draw by agreement.")
        case Termination.REPETITION:
            return msg("The game is a draw by repetition.")
        case Termination.ADJUDICATION if game.topic:
            return msg("The game is a draw by adjudication.")
        case Termination.ADJUDICATION:
            return msg("The game is a draw by the operator's decision.")
    return msg("The game is a draw.")


def _won(game: StoredGame, winner: Side) -> Message:
    who = {"name": game.player(winner).name, "side": winner.label}
    match game.termination:
        case Termination.RESIGNATION:
            return msg("{name} ({side}) won by resignation.", **who)
        case Termination.TIME_FORFEIT:
            return msg("{name} ({side}) won on time.", **who)
        case Termination.FORFEIT:
            return msg("{name} ({side}) won by forfeit.", **who)
        case Termination.ADJUDICATION if game.topic:
            return msg("{name} ({side}) won by adjudication.", **who)
        case Termination.ADJUDICATION:
            return msg("{name} ({side}) won by the operator's decision.", **who)
    if outcome := game.position.outcome():
        return msg("{name} ({side}) won: {reason}.", reason=outcome.reason, **who)
    return msg("{name} ({side}) won.", **who)
