"""The words of a question that its mail and its page on the site share."""

from notation.messages import Message, msg
from pbem.play.notices import status_words
from pbem.play.notices.notices import Question

NO_FORECAST = msg("Carry out the command below.")
ALWAYS_GIVES_UP = msg(
    "Your later turns are then played whatever else you write beside them, so a second thought may be missed."
)


def in_plain_words(question: Question, number: int) -> Message:
    """Returns what one of a question's options would do. They are counted from 1."""
    option = question.options[number - 1]
    if option.forecast:
        return option.forecast
    if question.joining:
        return msg("Let {name} play from this address.", name=question.joining)
    # Earlier versions stored no forecast.
    if question.game and option.turn:
        return status_words.turn_ahead(question.game.game.position, option.turn)
    if question.challenger:
        return msg("Answer the invitation from {name} with the command below.", name=question.challenger)
    return NO_FORECAST


def answer_for(question: Question, number: int) -> str:
    """Returns the reply that takes one of a question's options."""
    return str(number) if question.options[1:] else "yes"
