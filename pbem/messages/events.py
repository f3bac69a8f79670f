"""The events that concern one person, in words. Those of a game are in `game_events`."""

import notation
from notation.messages import Message, all_of, msg, plural, sentences, verbatim
from pbem.messages import club, exercises, game_events, game_status, guide, reviews, times, tournaments
from pbem.messages.refusals import explain
from pbem.messages.report import Report, Table, said
from pbem.play import events as e
from pbem.play.events import Event, GameEvent
from pbem.play.game_status import GameView
from pbem.play.matchmaking.terms import LIFETIME
from pbem.play.people import quotas


def report(event: Event, view: GameView | None) -> Report:
    """`view` is the game that the mail shows."""
    for area in (club.report, exercises.report, reviews.report, tournaments.report):
        if found := area(event, view):
            return found
    if isinstance(event, GameEvent) and view:
        return Report(game_events.tell(event, view.game, view.reader))
    for topic in (_on_games, _on_matchmaking, _on_the_account, _on_mail):
        if found := topic(event):
            return found
    raise NotImplementedError(f"{type(event).__name__} has no words.")


def _short(subject: Message | None, *paragraphs: Message) -> Report:
    return Report(paragraphs, subject)


def _on_games(event: Event) -> Report | None:
    match event:
        case e.LinesCleared():
            return _short(None, msg("Your conditional lines are dropped."))
        case e.LeftOut(is_offer=True):
            return _short(None, msg("No offer was made, as the game is over."))
        case e.LeftOut():
            return _short(None, msg("No conditional line was kept, as the game is over."))
        case e.WordsLeftOut(refusal) if refusal:
            return _short(None, sentences(msg("Your words were not passed on."), explain(refusal)))
        case e.WordsLeftOut():
            told = msg(
                'Your other words were not passed on. Put "say" before words for your opponent, or reply '
                '"chat on" to have them passed on always.'
            )
            return _short(None, told)
        case e.Missed():
            return _short(None, msg("This happened while you got no mail from us."))
        case e.Overview():
            return _overview(event)
        case e.Exported(count, has_older):
            holds = plural(
                "The attachment holds {count} record.", "The attachment holds {count} records.", count
            )
            return _short(
                msg("Game records"),
                sentences(holds, msg("The site has the older ones.") if has_older else None),
            )
        case e.WatchingChanged(number, is_on=True):
            return _short(
                msg("Watching"), msg("You will get a mail for each turn in game {number}.", number=number)
            )
        case e.WatchingChanged(number):
            return _short(
                msg("No longer watching"),
                msg("You will get no more mail about game {number}.", number=number),
            )
        case e.ShownToWatcher():
            return _short(None, msg("This is how the game stands."))
        case e.VacationTaken(days, left):
            taken = (
                msg("Your clocks are stopped for {days}, or until you play a turn.", days=times.days(days))
                if days
                else msg("Your vacation is over, and your clocks run again.")
            )
            rest = msg("You have {days} of vacation left this year.", days=times.days(left))
            return _short(msg("Your vacation"), sentences(taken, rest))
    return None


def _overview(event: e.Overview) -> Report:
    rows = [(msg("Name"), verbatim(event.name))]
    rows += [
        (msg("{game} rating", game=notation.GAMES[name].title), verbatim(str(each)))
        for name, each in event.ratings.items()
    ]
    rows += [(msg("Open seek"), verbatim(str(terms))) for terms in event.seeks]
    rows += [(msg("Open invitation"), verbatim(str(terms))) for terms in event.invitations]
    if event.watched:
        rows.append(
            (msg("Watching"), all_of(msg("game {number}", number=number) for number in event.watched))
        )
    rows.append((msg("Vacation left this year"), times.days(event.vacation_days)))
    opening = msg("You have no running game.")
    if event.games:
        again = msg("Each game that waits for your turn comes again in a mail of its own.")
        any_game = msg(
            'To get one game, reply "status" and its number, as in "status {number}".',
            number=event.games[0].game.id,
        )
        opening = sentences(again, any_game) if event.resends else any_game
    return Report(
        [] if event.games else [opening],
        msg("Your games"),
        [*game_status.running_games(event.games), Table(msg("Your account"), rows)],
        small_print=[opening] if event.games else [],
    )


def _on_matchmaking(event: Event) -> Report | None:
    match event:
        case e.Introduced(name, pieces):
            return _short(None, said(name, pieces))
        case e.HandedOver():
            return _short(msg("The invitation"), _handed_over(event))
        case e.ChallengeSent(variant, to, name, may_lack_words):
            sent = msg(
                "Your invitation to {game} is on its way to {who}. You will get a mail when they answer.",
                game=_title(variant),
                who=to,
            )
            words = (
                msg("Your words go with it only if that person plays here already.")
                if may_lack_words
                else None
            )
            return _short(msg("Your challenge is on its way"), sentences(sent, words), _own_name(name))
        case e.ChallengeDeclined(variant, name):
            declined = (
                msg("{name} declined your challenge to {game}.", name=name, game=_title(variant))
                if name
                else msg(
                    "The person whom you invited declined your challenge to {game}.", game=_title(variant)
                )
            )
            return _short(msg("Your challenge was declined"), declined)
        case e.InvitationDeclined(name):
            return _short(
                msg("You declined the invitation"), msg("You declined, and {name} has been told.", name=name)
            )
        case e.SeekOpened(variant, name):
            opened = msg(
                "Your seek to play {game} is open for {days}. The game starts as soon as someone seeks the "
                'same. To withdraw it, reply with the word "cancel".',
                game=_title(variant),
                days=times.span(LIFETIME),
            )
            return _short(msg("Your seek is open"), opened, _own_name(name))
        case e.Withdrawn(invitations, seeks):
            withdrawn = msg(
                "You have withdrawn {invitations} and {seeks}.",
                invitations=plural("{count} invitation", "{count} invitations", invitations),
                seeks=plural("{count} seek", "{count} seeks", seeks),
            )
            return _short(msg("Withdrawn"), withdrawn)
        case e.Lapsed():
            return _lapsed(event)
    return None


def _handed_over(event: e.HandedOver) -> Message:
    if event.is_complete:
        return msg("The other address has taken the invitation over, and the game has begun.")
    if event.is_taker:
        return msg(
            "The game begins as soon as the question that we sent to the invited address is answered with "
            '"yes" too.'
        )
    return msg(
        'The game begins as soon as the question that we sent to the other address is answered with "yes" '
        "too."
    )


def _lapsed(event: e.Lapsed) -> Report:
    values = {
        "date": f"{event.made_at:%Y-%m-%d}",
        "game": _title(event.variant),
        "days": times.span(LIFETIME),
    }
    if event.is_seek:
        subject = msg("Your seek has lapsed")
        told = msg("Your seek of {date} to play {game} had no answer in {days}, and has lapsed.", **values)
    else:
        subject = msg("Your invitation has lapsed")
        told = msg(
            "Your invitation of {date} to play {game} had no answer in {days}, and has lapsed.", **values
        )
    return _short(subject, sentences(told, msg("You can send a new one.")))


def _title(variant: str) -> str:
    return notation.GAMES[variant].title


def _own_name(name: str) -> Message:
    return msg("Your public name here is {name}.", name=name)


def _on_the_account(event: Event) -> Report | None:
    addresses = msg("Your addresses")
    match event:
        case e.Renamed(name, old) if old:
            return _short(
                msg("Your name"),
                msg("The operator has changed your public name from {old} to {new}.", old=old, new=name),
            )
        case e.Renamed(name):
            return _short(
                msg("Your name"), msg("Your public name is now {name}, in your past games too.", name=name)
            )
        case e.BlockChanged(name, is_on=True):
            return _short(
                msg("Blocked"),
                msg(
                    "You will get no more invitations or messages from {name}. Running games go on.",
                    name=name,
                ),
            )
        case e.BlockChanged(name):
            return _short(msg("Unblocked"), msg("You can be invited by {name} again.", name=name))
        case e.AddressInvited(address):
            return _short(
                addresses,
                msg("One step is left: answer the mail that is on its way to {address}.", address=address),
            )
        case e.AddressAdded(name):
            added = msg(
                "You can now play as {name} from this address. "
                "Mail goes to the address that you last wrote from.",
                name=name,
            )
            return _short(addresses, added)
        case e.AddressRemoved(address):
            return _short(addresses, msg("{address} is no longer one of your addresses.", address=address))
        case e.AddressReplaced(name, games):
            told = msg("The operator has made this the only address of the player {name}.", name=name)
            return Report([told], addresses, game_status.running_games(games))
        case e.AccountDeleted():
            told = msg(
                "Your account is deleted, and your running games are resigned. Your name and addresses are "
                "erased. Your games stay in the archive, with no name on them."
            )
            return _short(msg("Your account is deleted"), told)
    return None


def _on_mail(event: Event) -> Report | None:
    match event:
        case e.ReceiptsChanged(is_on=True):
            return _short(msg("Receipts are on"), msg("You will get a receipt for each of your turns."))
        case e.ReceiptsChanged():
            told = msg(
                "You will get no receipt for a turn that is simply played. "
                "You still hear of one that is refused."
            )
            return _short(msg("Receipts are off"), told)
        case e.ChatChanged(is_on=True):
            told = msg(
                "The words that you type around your commands now go to your opponent, without your "
                "signature, any address, or a turn that you did not play."
            )
            return _short(msg("Chat is on"), told)
        case e.ChatChanged():
            return _short(msg("Chat is off"), msg('Only what follows "say" goes to your opponent.'))
        case e.LanguageChanged():
            # Translators: name your own language.
            told = msg("From now on, your mail is in English.")
            return _short(msg("Your language"), told)
        case e.ZoneChanged(zone, at):
            told = msg(
                "Times are now given for {zone}, where it is {moment}.", zone=zone, moment=times.moment(at)
            )
            return _short(msg("Your time zone"), told)
        case e.DigestChanged(first_at) if first_at:
            told = msg(
                "You now get one mail each morning, with every board that waits for you. The first is due on "
                "{moment}. A result, and the last warning before a deadline, still come at once.",
                moment=times.moment(first_at),
            )
            return _short(msg("The daily digest is on"), told)
        case e.DigestChanged():
            return _short(msg("The daily digest is off"), msg("You get each turn as soon as it is played."))
        case e.LinksChanged(is_on=True):
            return _short(msg("Links are on"), msg("The link in each new mail can play your turn."))
        case e.LinksChanged():
            told = msg(
                "No link in your mail can play a turn any more. It can still write the turn for you to send."
            )
            return _short(msg("Links are off"), told)
        case e.Welcomed():
            return guide.welcome()
        case e.LimitAhead(quota, most):
            return _short(None, _limit_ahead(quota, most))
        case e.MailStopped(games):
            last = msg(
                'This is the last mail that you will get. To get mail again, send us just the word "start".'
            )
            warning = [msg("Your games go on, and so do their clocks.")] if games else []
            return Report([last, *warning], msg("No more mail"), game_status.running_games(games))
        case e.MailStarted(games):
            told = msg("You get mail again, beginning with each game that waits for your turn.")
            return Report([told], msg("You get mail again"), game_status.running_games(games))
        case e.RequestDropped():
            return _short(msg("Nothing was done"), msg("The request has been dropped."))
        case e.KeyMisused():
            return _key_misused(event)
        case e.Remark(message):
            return _short(None, message)
        case e.Worded(subject, paragraphs, tables):
            return Report(
                list(map(verbatim, paragraphs)),
                verbatim(subject) if subject else None,
                [
                    Table(verbatim(title), [(verbatim(heading), verbatim(text)) for heading, text in rows])
                    for title, rows in tables
                ],
            )
    return None


def _key_misused(event: e.KeyMisused) -> Report:
    paragraphs = [
        msg(
            "A mail that we sent to you was answered from {address}, so nothing was done.",
            address=event.address,
        )
        if event.address
        else msg("A mail that we sent to you was answered from another address, so nothing was done."),
        msg(
            "If that was you, answer it again from this address, or add the other one: "
            'reply with the line "address add {address}" and confirm.',
            address=event.address or msg("ADDRESS"),
        ),
        msg(
            "If it was not you, someone has a copy of that mail. Take care when you forward mail from this "
            "server, because each one holds a key that lets you play."
        ),
    ]
    return Report(paragraphs, msg("A reply came from another address"))


def _limit_ahead(quota: str, most: int) -> Message:
    match quota:
        case quotas.MAIL_TO_UNCONFIRMED.name:
            return msg(
                "An address with no account gets {most} mails a day, and this is the last. "
                "A reply to it with a command is still answered, but a new mail is not until tomorrow.",
                most=most,
            )
        case quotas.KEYLESS_ANSWERS.name:
            return msg(
                "That makes {most} answers to new mails in an hour, so there will be none for a while. "
                "Replies to our mail are still answered.",
                most=most,
            )
        case quotas.REFUSALS.name:
            return msg(
                "That makes {most} refusals in an hour, so the next will not be sent for a while. "
                "A legal turn is always played and answered.",
                most=most,
            )
        case quotas.MAIL_DESPITE_STOP.name:
            return msg(
                "A stopped address gets {most} mails a day, and this is the last. Reply to it to go on.",
                most=most,
            )
    return msg(
        "That makes {most} answers in an hour, so there will be none for a while. "
        "A legal turn is always played and answered.",
        most=most,
    )
