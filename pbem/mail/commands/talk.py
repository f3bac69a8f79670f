"""`say`: the only text of a mail that is ever passed on."""

import re
from itertools import takewhile

from notation import Likeness
from notation.prose import shortened
from notation.typed import fold
from pbem.mail import keys, quotes
from pbem.mail.commands.game import likeness
from pbem.mail.commands.verb import Needs, Verb
from pbem.mail.exchange import Exchange
from pbem.play import quotas
from pbem.play.change import private
from pbem.play.refusal import Refusal
from pbem.store import blocks

_LONGEST = 1000
_ADDRESS = re.compile(r"[\w.+=-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[^\W\d]{2,}")
_CONDITION = re.compile(r"if (.{2,60}?) then ", re.IGNORECASE)


def _gather(paragraph: list[str]) -> tuple[str, int]:
    below = list(takewhile(lambda line: not quotes.introduces_quote(line), paragraph[1:]))
    for line in below:
        if (condition := _CONDITION.match(fold(line))) and likeness(condition[1]) is Likeness.TURN:
            raise Refusal(
                '"say" runs to the end of its paragraph, so your opponent would have read '
                f'"{shortened(line, 40)}". '
                "Put an empty line after what you say."
            )
    first = paragraph[0].split(maxsplit=1)[1:]
    return "\n".join([*first, *below]), 1 + len(below)


def _read(text: str) -> str:
    if not text:
        raise Refusal('After "say", write what your opponent is to read.')
    if len(text) > _LONGEST:
        raise Refusal(f'"say" passes on at most {_LONGEST:,} characters, up to the next empty line.')
    return text


def _say(exchange: Exchange, text: str) -> str:
    game, player = exchange.require_game(), exchange.player
    opponent = game.opponent_of(player)
    if blocks.is_blocked(exchange.db, opponent, player):
        raise Refusal(f'{opponent.name} takes no messages from you. Leave out "say".')
    if not quotas.WORDS.take(exchange.db, f"{player.id} {game.id}", exchange.now):
        raise Refusal(f'You may use "say" {quotas.WORDS.most} times a day in one game.')
    # A signature or a line of the mail app's may have been swept in.
    words = _ADDRESS.sub("(address left out)", keys.masked(" ".join(text.split())))
    exchange.record(private(game, f'{player.name} says: "{words}"'))
    for line in text.splitlines()[1:]:
        if likeness(line.rstrip(".")) is Likeness.TURN:
            exchange.notice.paragraphs.append(
                f'Take care: "{shortened(line, 40)}" stood in the same paragraph as "say", so it '
                "was not played."
            )
    return f"say {shortened(words, 40)}"


VERBS = [
    Verb(
        "say",
        "say TEXT",
        "Passes the rest of the paragraph on to your opponent, and to nobody else.",
        Needs.GAME,
        _say,
        _read,
        gather=_gather,
        is_common_word=True,
    )
]
