"""Commands that start a game."""

import re
from dataclasses import replace

import notation
from notation.prose import shortened
from pbem.addresses import is_same_mailbox, valid_address
from pbem.mail.commands.verb import Needs, Verb
from pbem.mail.exchange import Exchange
from pbem.play import challenges, news, notices
from pbem.play.notices import Kind, Notice
from pbem.play.refusal import Refusal
from pbem.store import players
from pbem.store.invitations import Terms
from pbem.store.keys import Scope

_EXAMPLE = 'For example, "challenge bo@example.net evoq white" invites Bo and gives you White.'
_OPTIONS = "white, black, unrated, size N, and last from POSITION"
_OPTIONS_LINE = re.compile(
    r"(?:(?:white|black|unrated|soft|size(?: \S+)?|clock(?: \S+)?),?(?: |$))*(?:from(?: \S*/.*)?)?",
    re.IGNORECASE,
)


def _parse(text: str) -> tuple[str, Terms]:
    words = text.split()
    if len(words) < 2:
        raise Refusal(f"A challenge names an opponent and then a game. {_EXAMPLE}")
    if _is_game(words[0]) and not _is_game(words[1]):
        words[:2] = words[1::-1]
    who, name, *options = words
    try:
        terms = Terms(notation.find_game(name.rstrip(",")).name)
    except notation.UnknownGameError as error:
        raise Refusal(f"{error} {_EXAMPLE}") from None
    terms = _with_options(terms, options)
    position = challenges.start_position(terms)
    who = who.strip("<>,")
    address = valid_address(who)
    if "@" in who and address is None:
        raise Refusal(f"{shortened(who)} is not an address that mail can be sent to.")
    return address or who, replace(terms, fen=terms.fen and position.fen())


def _with_options(terms: Terms, words: list[str]) -> Terms:
    while words:
        option, value = words.pop(0).lower().rstrip(","), words[0].lower().rstrip(",") if words else ""
        if option in ("white", "black") and terms.colour in (None, option):
            terms = replace(terms, colour=option)
        elif option == "unrated":
            terms = replace(terms, rated=False)
        elif option == "size" and terms.size is None and re.fullmatch(r"[0-9]{1,4}", value):
            terms = replace(terms, size=int(value))
            del words[0]
        elif option == "clock" and value == "none":
            del words[0]
        elif option in ("clock", "soft"):
            raise Refusal("Games on this server have no clock, so leave that option out.")
        elif option == "from" and words:
            # A wrapped position may have been broken after a slash or a comma.
            return replace(terms, fen=re.sub(r"(?<=[/,:]) ", "", " ".join(words)))
        else:
            raise Refusal(
                f"The option {shortened(option, 30)!r} is unknown, incomplete or given twice. "
                f"You may give {_OPTIONS}."
            )
    return terms


def _is_game(word: str) -> bool:
    return word.lower().rstrip("!,") in notation.GAMES


def _read(text: str) -> str | None:
    words = text.split()
    if words and "@" not in words[0] and not any(map(_is_game, words[:2])):
        return None  # such as "Challenge accepted"
    who, terms = _parse(text)
    options = [
        terms.colour,
        None if terms.rated else "unrated",
        terms.size and f"size {terms.size}",
        terms.fen and f"from {terms.fen}",
    ]
    return " ".join([who, terms.variant, *(str(option) for option in options if option)])


def _continues(arguments: str, line: str) -> bool:
    words = arguments.lower().split()
    if "from" in words:
        return not words[-1].isdigit()  # a position ends with its move number
    if len(words) < 2:
        return not words or "@" in arguments or _is_game(line.split()[0])
    return words[-1] in ("size", "clock") or bool(_OPTIONS_LINE.fullmatch(line))


def _address_of(exchange: Exchange, who: str) -> str:
    if "@" in who:
        if is_same_mailbox(who, exchange.sender.own_address):
            raise Refusal("That is this server's own address. Name the person whom you want to play.")
        return who
    opponent = players.by_name(exchange.db, who)
    addresses = players.addresses_of(exchange.db, opponent) if opponent else []
    if not addresses:
        raise Refusal(
            f"No player called {shortened(who, 30)} takes challenges here. Give an address instead."
        )
    return addresses[0]


def _challenge(exchange: Exchange, text: str) -> None:
    who, terms = _parse(text)
    address, player = _address_of(exchange, who), exchange.player
    invitation = challenges.invite(exchange.db, player, address, terms, exchange.now)
    invite = Notice(Kind.INVITE)
    scope = news.show_invitation(invite, invitation)
    if not notices.queue(exchange.db, address, invite, scope, exchange.now):
        raise Refusal(challenges.NOT_REACHABLE)
    exchange.notice.subject = "Your challenge is on its way"
    exchange.notice.paragraphs += [
        f"Your invitation to {notation.GAMES[terms.variant].title} is on its way to {who}. "
        "You will get a mail when they answer.",
        f"Your public name here is {player.name}.",
    ]


def _accept(exchange: Exchange, _: str) -> None:
    invitation = exchange.require_invitation()
    exchange.record(
        challenges.accept(exchange.db, invitation, exchange.player, exchange.now, exchange.sender.chance)
    )


def _decline(exchange: Exchange, _: str) -> None:
    invitation = exchange.require_invitation()
    challenges.decline(exchange.db, invitation)
    title, decliner = notation.GAMES[invitation.terms.variant].title, exchange.known_player()
    told = (
        f"{decliner.name if decliner else 'The person whom you invited'} declined your challenge to {title}."
    )
    notice = Notice(subject="Your challenge was declined", paragraphs=[told])
    news.tell(exchange.db, invitation.challenger, notice, Scope(), exchange.now)
    exchange.notice.subject = "You declined the invitation"
    exchange.notice.paragraphs.append(f"You declined, and {invitation.challenger.name} has been told.")


VERBS = [
    Verb(
        "challenge",
        "challenge WHO GAME [OPTIONS]",
        f"Invites an address, or a player by name, to {' or '.join(notation.GAMES)}. "
        f"The options are {_OPTIONS}.",
        Needs.KEY,
        _challenge,
        _read,
        continues=_continues,
    ),
    Verb("accept", "accept", "Starts the game that an invitation offers.", Needs.INVITATION, _accept),
    Verb("decline", "decline", "Turns an invitation down.", Needs.INVITATION, _decline),
]
