"""The bot's hints, and the reasons for which the computer refuses a game or an opinion."""

import notation
from notation.messages import Message, msg
from pbem.play.events import Event, Refusal, template
from pbem.play.report import Diagram, Report


class BotDoesNotPlay(Refusal):
    sentence = template("The bot does not play that game.")


class NoOpinionWhileRunning(Refusal):
    """Refuses a hint or a review because the game is still being played."""

    number: int
    is_against_bot: bool = False

    def explain(self) -> Message:
        if self.is_against_bot:
            return msg(
                "Game {number} is still running, and is reviewed when it ends. "
                'Until then you can ask for a "hint".',
                number=self.number,
            )
        return msg(
            "Game {number} is a running game between people, so the computer gives no opinion on it. "
            "It is reviewed when it ends.",
            number=self.number,
        )


class PositionInPlay(Refusal):
    """Refuses a hint or a review because a running game between people stands at the same position."""

    number: int  # of that other game
    sentence = template(
        "The same position stands in game {number}, a running game between people, "
        "so the computer gives no opinion on it now."
    )


class TurnSuggested(Event):
    """Brings a player the hint that they asked for, with the board as it would be after that turn."""

    variant: str
    fen: str
    turn: str

    def report(self) -> Report:
        position = notation.position(self.variant, self.fen)
        turn, after = position.step(self.turn)
        advice = (
            msg("You can win in one with {turn}.", turn=self.turn)
            if position.wins_with(turn)
            else msg("In the computer's opinion {turn} is your best turn.", turn=self.turn)
        )
        shown = Diagram(
            after,
            position.side,
            turn,
            msg("The board as it would be after {turn}", turn=self.turn),
            [position.describe(turn)],
        )
        return Report(
            [advice, msg("Nothing has been played. Reply with this turn, or with any other.")],
            diagrams=[shown],
            headline=msg("A hint for your turn"),
        )


class HintMustWait(Event):
    """Tells a player that there is no hint while it is the bot's turn.

    It is not a refusal, which would undo a turn in the same mail.
    """

    def report(self) -> Report:
        return Report([msg('For a hint, reply "hint" once the bot has answered your turn.')])
