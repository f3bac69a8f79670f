"""What each command does. A handler turns a command's arguments into a call of an action."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import notation
from notation import NotationError
from notation.messages import all_of, msg, shortened
from pbem.mail.commands import VERBS, Command, conditionals, talk
from pbem.mail.commands.account import DELETE, JOIN
from pbem.mail.commands.matchmaking import read_challenge, read_seek
from pbem.mail.commands.reader import read_commands
from pbem.mail.commands.talk import SAY
from pbem.mail.commands.turns import MOVE
from pbem.mail.pipeline import exercises, reviews, tournaments
from pbem.mail.pipeline.context import Context, Handler
from pbem.mail.pipeline.stored_verbs import ENROL, HAND_OVER, INTRODUCTION, PUT_BACK, TAKE_OVER, WORDS
from pbem.play import typed_turns
from pbem.play.actions import account, club, following, matchmaking, playing, preferences, rematch
from pbem.play.actions.announcing import Showing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Remark, WordsLeftOut
from pbem.play.people import accounts
from pbem.play.refusals import BadInput, GameIsOver, GameNotBegun, Refusal
from pbem.store.play.games import StoredGame

_LONGEST_TALK = 1000


def run_all(context: Context, commands: Sequence[Command]) -> None:
    """Run a mail's commands in a safe order, and list them in the answer."""
    work = context.work
    context.introduction = None
    # Talk checks for itself, as any mail will do for it once the game is over.
    if any(command.verb.changes and command.verb not in (SAY, WORDS) for command in commands):
        work.require_current()
    _check_they_go_together(commands)
    for command in sorted(_with_one_turn(work, commands), key=lambda command: command.verb.stage):
        understood = HANDLERS[command.verb.name](context, command)
        if understood != "":
            work.answer.notice.commands.append(
                command.naming_its_game(understood) if understood else str(command)
            )
    if work.game and work.is_outdated:
        following.show(work, work.game.id)


def warnings(work: UnitOfWork, commands: Sequence[Command]) -> Iterator[Remark]:
    """Points out a line that looks like a command, and was only passed on."""
    said = (
        line for command in commands if command.verb is SAY for line in command.arguments.splitlines()[1:]
    )
    for line in said if work.game else ():
        with suppress(Refusal):
            if read_commands([line], notation.GAMES.values()):
                yield Remark(
                    msg(
                        'Take care: "{line}" is part of your "say", so it was only passed on.',
                        line=shortened(line, 40),
                    )
                )


def _check_they_go_together(commands: Sequence[Command]) -> None:
    names = {command.verb.name for command in commands}
    if len(commands) > 1 and DELETE.name in names:
        raise BadInput(msg('Send "delete account" in a mail of its own.'))
    if {"undo", MOVE.name} <= names:
        raise BadInput(msg('Send "undo" without a turn, so that it is clear which turn you mean.'))
    if {"accept", "decline"} <= names:
        raise BadInput(msg('Your mail has both "accept" and "decline". Send just one.'))


def _with_one_turn(work: UnitOfWork, commands: Sequence[Command]) -> Sequence[Command]:
    """Allow one turn, however many times and ways it was written."""
    moves = [command for command in commands if command.verb is MOVE]
    if len(moves) < 2 or work.game is None:
        return commands
    game, meant = work.game, set()
    for move in moves:
        turn = move.arguments
        with suppress(Refusal):
            turn = str(typed_turns.read_turn(game, game.side_of(work.player), turn))
        meant.add(turn)
    if len(meant) > 1:
        found = all_of(f'"{shortened(move.arguments, 40)}"' for move in moves)
        raise BadInput(
            msg("More than one line of your mail looks like a turn: {lines}. Send just one.", lines=found)
        )
    return [command for command in commands if command not in moves[1:]]


def _simply(action: Callable[[UnitOfWork], None]) -> Handler:
    return lambda context, _: action(context.work)


# At the board


def _show(context: Context, command: Command) -> tuple[StoredGame, Showing]:
    work = context.work
    if command.game is not None:
        return following.show(work, command.game)
    if work.game is None:
        raise GameNotBegun
    return following.show(work, work.game.id)


def _status(context: Context, command: Command) -> None:
    _show(context, command)[1].as_news = True


def _moves(context: Context, command: Command) -> None:
    game, showing = _show(context, command)
    if not game.is_running:
        raise GameIsOver(game.id)
    try:
        if command.arguments:
            game.position.list_turns(command.arguments)
    except NotationError as error:
        raise BadInput(error.message) from None
    showing.listed_tiles.append(command.arguments)


def _preview(context: Context, command: Command) -> str:
    game, showing = _show(context, command)
    if not game.is_running:
        raise GameIsOver(game.id)
    if game.id == context.work.scope.game_id:
        context.work.require_current()
    showing.preview = conditionals.turns_to_preview(command.arguments, game.position)
    return f"preview {' '.join(showing.preview)}"


def _if(context: Context, command: Command) -> str | None:
    work = context.work
    if command.arguments == conditionals.CLEAR:
        playing.clear_lines(work)
        return None
    if work.game is None:
        raise GameNotBegun
    lines = playing.add_lines(work, conditionals.lines_in(command.arguments, work.game.position))
    return "; ".join(map(typed_turns.written, lines))


def _say(context: Context, command: Command) -> str:
    playing.say(context.work, pieces := talk.fit_to_pass_on(command.arguments[:_LONGEST_TALK]))
    return f"say {shortened('...'.join(pieces), _LONGEST_TALK)}"


def _pass_on(context: Context, command: Command) -> str:
    try:
        with context.work.attempt():
            return _say(context, command)
    except Refusal as refusal:
        context.work.tell(WordsLeftOut(refusal))
        return ""


def _put_back(context: Context, command: Command) -> None:
    playing.put_back(context.work, command.arguments.split())


def _accept(context: Context, _: Command) -> str | None:
    work = context.work
    if work.scope.is_of_a_tournament:
        return tournaments.HANDLERS["join"](context, Command(VERBS["join"])) or "join"
    playing.accept_offer(work) if work.scope.game_id else matchmaking.accept_invitation(work)
    return None


def _decline(context: Context, _: Command) -> None:
    work = context.work
    if work.scope.is_of_a_tournament:
        tournaments.decline(context)
    else:
        playing.decline_offer(work) if work.scope.game_id else matchmaking.decline_invitation(work)


# Anywhere


def _introduce(context: Context, command: Command) -> str:
    context.introduction = talk.fit_to_pass_on(command.arguments)
    return "say ..."  # the confirmation may go to a stranger, to whom no text is echoed


def _hand_over(context: Context, command: Command) -> str:
    matchmaking.hand_over(context.work, command.arguments)
    return ""


def _take_over(context: Context, _: Command) -> str:
    matchmaking.take_over(context.work, context.address)
    return ""


def _enrol(context: Context, _: Command) -> str:
    club.enrol(context.work)
    return ""


def _challenge(context: Context, command: Command) -> None:
    who, terms = read_challenge(command.arguments)
    if who.lower() == accounts.BOT_NAME:
        matchmaking.challenge_bot(context.work, terms)
        return
    if "@" in who:
        accounts.require_mailable(context.work.db, who, context.own_address)
    matchmaking.challenge(context.work, who, terms, context.introduction)


def _rematch(context: Context, _: Command) -> None:
    work = context.work
    number = work.game.id if work.game else work.invitation and work.invitation.terms.rematch_of
    if not number:
        raise GameNotBegun
    rematch.ask(work, number)


def _language(context: Context, command: Command) -> None:
    preferences.set_language(context.work, context.address, command.arguments)
    _keep_the_board(context.work)


def _zone(context: Context, command: Command) -> None:
    preferences.set_zone(context.work, context.address, command.arguments)
    _keep_the_board(context.work)


def _number(context: Context, command: Command) -> int:
    """The game with a number, or else the one whose mail was answered."""
    number = int(command.arguments) if command.arguments else context.work.scope.game_id
    if number is None:
        raise BadInput(msg('Give the game\'s number, as in "{verb} 12".', verb=command.verb.name))
    return number


def _address(context: Context, command: Command) -> None:
    what, address = command.arguments.split()
    if what == "remove":
        account.remove_address(context.work, address)
    else:
        accounts.require_mailable(context.work.db, address, context.own_address)
        account.invite_address(context.work, address)


def _join(context: Context, command: Command) -> str:
    account.join(context.work, context.address, int(command.arguments))
    return f"address add {context.address}"


def _who(context: Context, command: Command) -> str:
    invitation = None if context.work.game else context.work.invitation
    who = command.arguments or (invitation and invitation.challenger.name)
    if not who:
        raise BadInput(msg("Name a player or an address after the command."))
    return who


def _help(context: Context, _: Command) -> None:
    context.work.answer.notice.shows_help = True
    _keep_the_board(context.work)


def _rules(context: Context, command: Command) -> None:
    work = context.work
    in_hand = work.game.variant if work.game else work.invitation and work.invitation.terms.variant
    name = command.arguments or in_hand
    work.answer.notice.rules += [name] if name else notation.GAMES
    _keep_the_board(work)


def _keep_the_board(work: UnitOfWork) -> None:
    """Whoever asks how to play, or for other words, wants to play in reply to the answer."""
    if work.game:
        following.show(work, work.game.id)


def _nothing_to_confirm(context: Context, _: Command) -> None:
    """A `yes` or a `no` that has a request to answer never comes here."""
    work = context.work
    if work.invitation and not work.game:
        raise BadInput(msg('An invitation is answered with the word "accept" or "decline".'))
    if work.game and work.game.offer_for(work.game.side_of(work.player)):
        raise BadInput(msg('An offer is answered with the word "accept" or "decline".'))
    raise BadInput(
        msg("The mail that you answered asks for no confirmation. To confirm, reply to the mail that asks.")
    )


HANDLERS: dict[str, Handler] = {
    "move": lambda context, command: f"move {playing.play_turn(context.work, command.arguments)}",
    "status": _status,
    "moves": _moves,
    "preview": _preview,
    "resign": _simply(playing.resign),
    "revert": _simply(playing.revert),
    "claim": _simply(playing.claim),
    "draw": lambda context, _: None if playing.draw(context.work) else "",
    "undo": _simply(playing.undo),
    "accept": _accept,
    "decline": _decline,
    "if": _if,
    "say": _say,
    WORDS.name: _pass_on,
    INTRODUCTION.name: _introduce,
    PUT_BACK.name: _put_back,
    HAND_OVER.name: _hand_over,
    ENROL.name: _enrol,
    TAKE_OVER.name: _take_over,
    "chat": lambda context, command: preferences.set_chat(context.work, command.arguments == "on"),
    "challenge": _challenge,
    "seek": lambda context, command: matchmaking.seek(context.work, *read_seek(command.arguments)),
    "cancel": _simply(matchmaking.cancel),
    "games": _simply(following.list_games),
    "export": lambda context, command: following.export(
        context.work, int(command.arguments) if command.arguments else None
    ),
    "watch": lambda context, command: following.watch(context.work, _number(context, command)),
    "unwatch": lambda context, command: following.unwatch(context.work, _number(context, command)),
    "name": lambda context, command: f"name {account.rename(context.work, command.arguments)}",
    "address": _address,
    JOIN.name: _join,
    "receipts": lambda context, command: preferences.set_receipts(context.work, command.arguments == "on"),
    "digest": lambda context, command: preferences.set_digest(context.work, command.arguments == "on"),
    "links": lambda context, command: preferences.set_links(context.work, command.arguments == "on"),
    "language": _language,
    "timezone": _zone,
    "rematch": _rematch,
    "vacation": lambda context, command: playing.take_vacation(
        context.work, 0 if command.arguments == "off" else int(command.arguments)
    ),
    "block": lambda context, command: f"block {account.block(context.work, _who(context, command))}",
    "unblock": lambda context, command: f"unblock {account.unblock(context.work, _who(context, command))}",
    "stop": lambda context, _: account.stop_mail(context.work, context.address),
    "start": lambda context, _: account.start_mail(context.work, context.address),
    "delete": _simply(account.delete),
    "help": _help,
    "rules": _rules,
    "yes": _nothing_to_confirm,
    "no": _nothing_to_confirm,
    **exercises.HANDLERS,
    **reviews.HANDLERS,
    **tournaments.HANDLERS,
}
