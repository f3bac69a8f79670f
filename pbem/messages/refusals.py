"""Why something was refused, in words."""

from notation import IllegalTurnError
from notation.messages import Message, msg, plural, sentences, shortened
from pbem.messages import archive, club, exercises, reviews, times, tournaments
from pbem.play import refusals as r
from pbem.play.matchmaking.terms import LIFETIME
from pbem.play.people import accounts, confirmations, quotas
from pbem.play.refusals import AddressFault, Limit, Refusal
from pbem.play.time import time_control, vacations
from pbem.store.play.games import Offer
from pbem.store.play.invitations import DEFAULT_CLOCK, Status


def explain(refusal: Refusal) -> Message:
    own = (_in_general, _at_the_board, _on_offers, _on_time, _on_matchmaking, _on_people)
    for topic in (
        *own,
        archive.explain,
        club.explain,
        exercises.explain,
        reviews.explain,
        tournaments.explain,
    ):
        if reason := topic(refusal):
            return reason
    raise NotImplementedError(f"{type(refusal).__name__} has no words.")


def _in_general(refusal: Refusal) -> Message | None:
    match refusal:
        case r.BadInput(message):
            return message
        case r.LimitReached(limit, most):
            return _limit(limit, most)
        case r.NoSuchGame(number):
            return msg("There is no game {number}.", number=number)
        case r.NotYourGame(number):
            return msg(
                'You do not play in game {number}. To see how it stands, send "watch {number}".',
                number=number,
            )
        case r.GameNotBegun():
            return msg(
                "This game has not begun. Accept the invitation first, and answer the mail that follows."
            )
        case r.GameIsOver(number):
            return msg("Game {number} is over.", number=number)
        case r.OutdatedMail():
            return msg(
                "You answered an outdated mail: the game has moved on since. "
                "This one shows how it stands now."
            )
        case r.WatchingOwnGame(number):
            return msg("You play in game {number}, so you get its mail already.", number=number)
        case r.WatchingEndedGame(number):
            return msg('Game {number} is over. For its record, send "export {number}".', number=number)
        case r.NotWatching(number):
            return msg("You are not watching game {number}.", number=number)
        case r.NothingToExport():
            return msg(
                'You have played no game yet. For someone else\'s, give its number, as in "export 12".'
            )
    return None


def _limit(limit: Limit, most: int) -> Message:
    match limit:
        case Limit.BOT_GAMES:
            return plural(
                "You may have {count} game against the bot at a time. Finish or resign it first.",
                "You may have {count} games against the bot at a time. Finish or resign one first.",
                most,
            )
        case Limit.CONDITIONAL_LINES:
            return plural(
                "You may have at most {count} conditional line in a game.",
                "You may have at most {count} conditional lines in a game.",
                most,
            )
        case Limit.CONDITIONAL_TURNS:
            return plural(
                "A conditional line may have at most {count} turn.",
                "A conditional line may have at most {count} turns.",
                most,
            )
        case Limit.NEW_ADDRESSES:
            return plural(
                "You may have mail sent to {count} new address a day. Try again tomorrow.",
                "You may have mail sent to {count} new addresses a day. Try again tomorrow.",
                most,
            )
        case Limit.POSITION_LENGTH:
            return plural(
                "A position may have at most {count:,} character.",
                "A position may have at most {count:,} characters.",
                most,
            )
        case Limit.RENAMINGS:
            return plural(
                "You may change your name once a day.", "You may change your name {count} times a day.", most
            )
        case Limit.SEEKS:
            return plural(
                'You may have {count} seek at a time. "cancel" withdraws it.',
                'You may have {count} seeks at a time. "cancel" withdraws them.',
                most,
            )
        case Limit.WATCHED_GAMES:
            return plural(
                "You may watch {count} game at a time.", "You may watch {count} games at a time.", most
            )
        case Limit.WORDS:
            return plural(
                'You may use "say" once a day in one game.',
                'You may use "say" {count} times a day in one game.',
                most,
            )


def _at_the_board(refusal: Refusal) -> Message | None:
    match refusal:
        case r.TurnAlreadyPlayed():
            return msg("You have already played a turn in answer to that mail, and it stands.")
        case r.NotYourTurn(name):
            return msg("It is {name}'s turn. You will get a mail when it is yours.", name=name)
        case r.WrongMoveNumber(given, True, actual, side):
            return msg(
                "You wrote move {given} for Black, and the game is at move {actual}, with {side} to play. "
                "Check the board below.",
                given=given,
                actual=actual,
                side=side.label,
            )
        case r.WrongMoveNumber(given, _, actual, side):
            return msg(
                "You wrote move {given}, and the game is at move {actual}, with {side} to play. "
                "Check the board below.",
                given=given,
                actual=actual,
                side=side.label,
            )
        case r.TurnWasReverted(turn):
            return IllegalTurnError(turn, msg("it was reverted, so you must choose another turn.")).message
        case r.NothingToRevert():
            return msg(
                "There is nothing for you to revert. Only a repetition that your opponent has just played "
                "can be reverted, and the mail that brings it says so."
            )
        case r.BadConditionalTurn("", error):
            # Translators: {error} is a sentence that starts with a turn.
            return msg("As your opponent's next turn, {error}", error=error)
        case r.BadConditionalTurn(after, error):
            # Translators: {error} is a sentence that starts with a turn.
            return msg('After "{line}", {error}', line=after, error=error)
        case r.ConditionalOnOwnTurn():
            return msg("It is your turn. Play it first; a conditional line may follow in the same mail.")
        case r.LinesContradict(new, held):
            return msg(
                '"{new}" contradicts your line "{held}". To start again, put "if clear" before your lines.',
                new=new,
                held=held,
            )
        case r.TooLateForWords():
            return msg(
                "Words are passed on only for {days} after a game.", days=times.span(quotas.TALK_AFTER_GAME)
            )
        case r.WordsBlocked(name):
            return msg('{name} takes no messages from you. Leave out "say".', name=name)
    return None


def _on_offers(refusal: Refusal) -> Message | None:
    match refusal:
        case r.NoOfferWaits():
            return msg("No offer or invitation waits for your answer in this game.")
        case r.OfferNotShown(Offer.DRAW):
            return msg(
                "The mail that you answered did not show the offer of a draw that stands now. This one does."
            )
        case r.OfferNotShown(Offer.PUT_BACK):
            return msg("The mail that you answered did not show the request that stands now. This one does.")
        case r.OfferNotShown():
            return msg(
                "The mail that you answered did not show the request to undo that stands now. This one does."
            )
        case r.AnswerOfferFirst(Offer.DRAW):
            return msg('First answer your opponent\'s offer of a draw, with "accept" or "decline".')
        case r.AnswerOfferFirst(Offer.PUT_BACK):
            return msg('First answer your opponent\'s request to put turns back, with "accept" or "decline".')
        case r.AnswerOfferFirst():
            return msg('First answer your opponent\'s request to undo, with "accept" or "decline".')
        case r.OfferAlreadyMade(Offer.DRAW):
            return msg(
                "You have made your offer of a draw already. You may make another after the next turn."
            )
        case r.OfferAlreadyMade(Offer.PUT_BACK):
            return msg("You have already asked to put those turns back.")
        case r.OfferAlreadyMade():
            return msg(
                "You have made your request to undo already. You may make another after the next turn."
            )
        case r.NothingToUndo():
            return msg("You have played no turn that could be taken back.")
    return None


def _on_time(refusal: Refusal) -> Message | None:
    match refusal:
        case r.BadClock(text, True):
            return msg(
                "The clock {clock} cannot be used. It must start with some time, neither the start nor the "
                "gain may be over the cap, and the cap is at most {longest}.",
                clock=text,
                longest=times.span(time_control.LONGEST),
            )
        case r.BadClock():
            return msg(
                'A clock is "none", or like {clock}: the time at the start, the gain for each turn, and the '
                "most that you can have, each in d (days), h (hours) or m (minutes).",
                clock=DEFAULT_CLOCK,
            )
        case r.NoClockRuns():
            return msg("No clock is running in this game, so there is no win to claim.")
        case r.OwnClockRuns():
            return msg("It is your own turn, so your opponent's clock is not running.")
        case r.ClockNotRunOut(name, deadline):
            return msg(
                "{name}'s clock has not run out. It does on {deadline}.",
                name=name,
                deadline=times.moment(deadline),
            )
        case r.ClaimMustWait():
            return msg(
                "Mail that came in time may still be on its way through this server, so no claim counts "
                "yet. You will get a mail when one does."
            )
        case r.VacationTooLong(left):
            return msg(
                "You have {left} of this year's {total} of vacation left.",
                left=times.days(left),
                total=times.days(vacations.DAYS_A_YEAR),
            )
        case r.NotOnVacation():
            return msg("You are not on vacation.")
    return None


def _on_matchmaking(refusal: Refusal) -> Message | None:
    match refusal:
        case r.SizeAndPosition():
            return msg("Give a size or a position, not both: a position has a size of its own.")
        case r.PositionIsOver(reason):
            return msg("The game is already over in that position: {reason}.", reason=reason)
        case r.BotDoesNotPlay():
            return msg("The bot does not play that game.")
        case r.OwnChallenge(is_accepting=True):
            return msg("You cannot accept your own challenge.")
        case r.OwnChallenge():
            return msg("You cannot challenge yourself.")
        case r.NotReachable():
            return msg("That person cannot be invited at present.")
        case r.NoInvitationShown():
            return msg(
                "The mail that you answered holds no invitation, so there is nothing to accept or decline."
            )
        case r.InvitationClosed(Status.ACCEPTED):
            return msg("You have already accepted this invitation.")
        case r.InvitationClosed(Status.DECLINED):
            return msg("You have already declined this invitation.")
        case r.InvitationClosed(Status.WITHDRAWN):
            return msg("This invitation has been withdrawn.")
        case r.InvitationClosed():
            return msg("This invitation has lapsed, as it is over {age} old.", age=times.span(LIFETIME))
        case r.SeekGone(name):
            return msg(
                '{name} no longer seeks that game. To wait for anyone, send the same without "with".',
                name=name,
            )
        case r.GameStillRuns(number):
            return msg("Game {number} is still going on. Ask for a rematch once it is over.", number=number)
        case r.NothingToCancel():
            return msg('You have no open seek or invitation. To leave a game, reply "resign" to its mail.')
    return None


def _on_people(refusal: Refusal) -> Message | None:
    match refusal:
        case r.NoSuchPlayer(name, is_for_challenge=True):
            return msg(
                "No player called {name} takes challenges here. Give an address instead.",
                name=shortened(name, 30),
            )
        case r.NoSuchPlayer(name):
            return msg("There is no player called {name}.", name=shortened(name))
        case r.NoAccount():
            return msg("There is no account for this address.")
        case r.AccountIsDeleted():
            return msg("That account has been deleted.")
        case r.PlayerIsBanned(name):
            return msg("{name} is banned. Lift the ban first.", name=name)
        case r.BadName(suggestion):
            rule = msg(
                "A name has up to {most} letters and digits, with hyphens between them, and a few such as "
                '"{bot}" are reserved.',
                most=accounts.LONGEST_NAME,
                bot=accounts.BOT_NAME,
            )
            return sentences(rule, msg('"{name}" would do.', name=suggestion) if suggestion else None)
        case r.NameTaken(name):
            return msg("The name {name} is taken.", name=name)
        case r.NotBlocked(name):
            return msg("You have not blocked {name}. Give the name or address that you blocked.", name=name)
        case r.BadAddress(address, fault):
            return _address(shortened(address), fault)
        case r.UnknownZone(suggestion) if suggestion:
            return msg(
                'That time zone is not known. For the nearest, send "timezone {zone}".', zone=suggestion
            )
        case r.UnknownZone():
            return msg('Name a time zone or its city, as in "timezone Asia/Tokyo", or "timezone UTC+9".')
        case r.RequestClosed(has_lapsed=True):
            return msg(
                "That request is more than {age} old. Send the command again.",
                age=times.span(confirmations.LIFETIME),
            )
        case r.RequestClosed():
            return msg("You have already answered that request, and it counts only once.")
    return None


def _address(address: str, fault: AddressFault) -> Message:
    match fault:
        case AddressFault.INVALID if not address:
            return msg("The address is missing.")
        case AddressFault.INVALID:
            return msg("{address} is not an address that mail can be sent to.", address=address)
        case AddressFault.SERVERS_OWN:
            return msg("That is this server's own address. Give a person's.")
        case AddressFault.ALREADY_YOURS:
            return msg("{address} is already yours.", address=address)
        case AddressFault.TAKEN:
            return msg("{address} already belongs to another player.", address=address)
        case AddressFault.NOT_YOURS:
            return msg("{address} is not one of your addresses.", address=address)
        case AddressFault.LAST:
            return msg("{address} is your only address. Add another before you remove it.", address=address)
        case AddressFault.TAKES_NO_MAIL:
            return msg("No mail can be sent to {address} at present.", address=address)
