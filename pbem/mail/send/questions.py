"""Words the mails that ask their reader something: to accept an invitation, or to confirm a command."""

from dataclasses import replace

import notation
from notation import Side
from notation.messages import Message, msg, sentences, verbatim
from pbem.mail.commands.verb import Stage
from pbem.mail.feature import Repertoire
from pbem.play import times
from pbem.play.games.terms import describe_clock, start_position
from pbem.play.matchmaking.invitations import LIFETIME, Invitation
from pbem.play.notices import requests, status_words
from pbem.play.notices.notices import Handover, Question
from pbem.play.report import Diagram, ReadyReply, Report, Table

# The subject will not do as the first words: quoted bare, "Please confirm" reads as a yes.
_ONE_STEP = msg("One step is left")


def invite(invitation: Invitation) -> Report:
    """Returns an invitation to a game in words, with its terms and a button to accept it."""
    terms, rules = invitation.terms, notation.GAMES[invitation.terms.variant]
    values = {"name": invitation.challenger.name, "game": rules.title}
    rows = [
        (msg("Your colour"), Side(terms.colour == "white").label if terms.colour else msg("drawn by lot"))
    ]
    if terms.size:
        rows.append((msg("Board"), msg("{size} by {size}", size=terms.size)))
    if terms.fen:
        rows.append((msg("Starting position"), verbatim(terms.fen)))
    elif rules.rolls_for_first_turn:
        rows.append((msg("First turn"), msg("the higher roll of a die")))
    rows += [
        (msg("Clocks"), describe_clock(terms.clock, terms.is_soft)),
        (msg("Rated"), msg("yes") if terms.rated and not terms.fen else msg("no")),
        (msg("Open until"), times.moment(invitation.created_at + LIFETIME)),
    ]
    how = msg(
        'Reply to this mail with the word "accept" to play, or "decline" if you would rather not. '
        "There is nothing to install, and each mail shows the board and how to move."
    )
    if terms.rematch_of:
        return Report(
            [
                msg(
                    "The colours are swapped, and the other terms are those of game {number}.",
                    number=terms.rematch_of,
                ),
                msg('Reply "accept" or "decline".'),
            ],
            msg("{name} asks for a rematch at {game}", **values),
            [Table(msg("The terms"), rows)],
            button=ReadyReply(msg("Accept and play"), "accept"),
        )
    return Report(
        rules.idea or [rules.summary],
        msg("{name} challenges you to {game}", **values),
        [Table(msg("The terms"), rows)],
        [Diagram(start_position(terms), Side(terms.colour == "white"), notes=[how])],
        ReadyReply(msg("Accept and play"), "accept"),
        msg("{name} invites you to play {game}", **values),
        [
            msg(
                "The game will be public, under the name that your mail app sends. "
                "Your address is never shown."
            ),
            msg(
                'For no more invitations from this player, reply "block". '
                'For no more mail at all, reply "stop".'
            ),
        ],
    )


def ask(question: Question, repertoire: Repertoire, is_repeated: bool) -> Report:
    """Returns a question in words, with a diagram for each turn that it proposes."""
    diagrams = []
    if shown := question.game:
        for text in dict.fromkeys(option.turn for option in question.options if option.turn):
            turn, after = shown.game.position.step(text)
            caption = msg("The board as it would be after {turn}", turn=text)
            diagrams.append(Diagram(after, shown.reader or Side.WHITE, turn, caption))
    yes = None if question.options[1:] or is_repeated else ReadyReply(msg("Reply with a yes"), "yes")
    return replace(_question_words(question, repertoire, is_repeated), diagrams=diagrams, button=yes)


def _question_words(question: Question, repertoire: Repertoire, is_repeated: bool) -> Report:
    """Returns a question's paragraphs, subject and table, which depend on what kind of question it is."""
    if question.prompt:
        return Report([question.prompt])
    if question.handover:
        return _handover(question.handover, question.challenger or "")
    tables = [_what_was_asked(question, repertoire)]
    if question.is_doubt:
        return Report(
            [_ask_what_was_meant(question, repertoire)],
            msg("Did you mean this?"),
            tables,
            headline=msg("A question before anything is done"),
        )
    if is_repeated:
        return Report(
            [msg('The request below is still open. To go ahead, reply with the word "yes".')], tables=tables
        )
    opening = (
        msg("The player {name} asks to play from this address too.", name=question.joining)
        if question.joining
        else msg("A mail from your address asked for what is shown below.")
    )
    return Report([opening, _how_to_confirm()], msg("Please confirm"), tables, headline=_ONE_STEP)


def _how_to_confirm() -> Message:
    return msg(
        'To go ahead, reply to this mail with the word "yes" within {days}. '
        "If you did not ask for this, ignore this mail and nothing will happen.",
        days=times.span(requests.LIFETIME),
    )


def _ask_what_was_meant(question: Question, repertoire: Repertoire) -> Message:
    """Returns the paragraph that asks what the reader meant, and says that nothing has been done yet."""
    shown, (first, *others) = question.game, question.options
    verb, *other_verbs = set(map(repertoire.verb_of, first.commands)) or {None}
    if others:
        asked = msg("Which of these did you mean? Reply with its number.")
    elif verb and verb.question and not other_verbs:
        asked = verb.question
    else:
        asked = msg('Did you mean this? Reply "yes", or send what you did mean.')
    is_to_move = shown is not None and shown.waits_for_reader
    if is_to_move and shown and shown.game.clock:
        return sentences(asked, msg("So far nothing has been played; your clock is running."))
    return sentences(
        asked, msg("So far nothing has been played.") if is_to_move else msg("So far nothing has been done.")
    )


def _handover(handover: Handover, challenger: str) -> Report:
    """Returns the question of whether an invitation may pass to the other address that answered it."""
    if handover.is_for_taker:
        told = msg(
            "You answered an invitation from {name} that was sent to another address. "
            "You can accept it from this one, if that address agrees too.",
            name=challenger,
        )
    elif handover.address:
        told = msg(
            "Your invitation from {name} was answered from {address}. Shall that address take it over?",
            name=challenger,
            address=handover.address,
        )
    else:
        told = msg(
            "Your invitation from {name} was answered from another address. Shall that address take it over?",
            name=challenger,
        )
    return Report([told, _how_to_confirm()], msg("Please confirm"), headline=_ONE_STEP)


def _what_was_asked(question: Question, repertoire: Repertoire) -> Table:
    """Returns a table of the commands that a yes would carry out, and of what they would act on."""
    shown = question.game
    rows: list[tuple[Message, Message]] = []
    for number, option in enumerate(question.options, 1):
        heading = msg("Choice {number}", number=number) if len(question.options) > 1 else msg("Command")
        for command in option.commands:
            verb = repertoire.verb_of(command)
            words = verb.summary if verb and question.is_doubt else None
            if shown and option.turn and verb and verb.stage is Stage.TURN:
                words = shown.game.position.describe(shown.game.position.parse(option.turn))
            rows.append(
                (
                    heading,
                    msg("{command} · {meaning}", command=command, meaning=words)
                    if words
                    else verbatim(command),
                )
            )
    if shown:
        rows.append((status_words.heading(shown.game), status_words.pairing(shown.game)))
        if offer := status_words.opponents_offer(shown):
            rows.append((msg("Offer"), offer))
    if question.challenger:
        rows.append((msg("Invitation"), msg("from {name}", name=question.challenger)))
    if question.joining:
        rows.append((msg("Player"), verbatim(question.joining)))
    return Table(msg("What was asked"), rows)
