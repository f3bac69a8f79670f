"""What happens in a tournament, in words.

No subject has a tournament's name in it: a reply's subject is read, and a name could look like a turn.
"""

from collections.abc import Sequence
from dataclasses import replace

import notation
from notation.messages import Message, all_of, msg, plural, sentences, verbatim, with_commas
from pbem.messages import times
from pbem.messages.report import Link, ReadyReply, Report, Table, said
from pbem.messages.tournaments import descriptions
from pbem.messages.tournaments.descriptions import title
from pbem.play.events import Event
from pbem.play.game_status import GameView
from pbem.play.tournaments import events as e
from pbem.play.tournaments.events import Cause
from pbem.store.play.games import StoredGame
from pbem.store.play.tournaments import Status, Tournament

_FORFEITS = msg(
    "If you let the time for your first turn run out, you forfeit that game. "
    "Two forfeits in a row put you out of the tournament."
)


def report(event: Event, view: GameView | None) -> Report | None:
    """None for an event of another kind."""
    if isinstance(event, e.TournamentEvent):
        found = _on_entering(event) or _on_organising(event) or _on_progress(event)
        if found and view and not isinstance(event, e.StandingsShown):  # the board comes first
            return replace(found, tables=(), button=None)
        return found
    if isinstance(event, e.TournamentsListed):
        return _listed(event)
    told = _in_a_game(event, view.game) if view else None
    return Report([told]) if told else None


def _in_a_game(event: Event, game: StoredGame) -> Message | None:
    name = msg('"{name}" (tournament {number})', name=game.event or "", number=game.tournament_id or 0)
    match event:
        case e.Paired(None):
            return msg(
                "This game is in round {round} of {tournament}.", round=game.round or "", tournament=name
            )
        case e.Paired(side) if side is not None:
            return msg(
                "{name} challenges {opponent} for their place in {tournament}.",
                name=game.player(side).name,
                opponent=game.player(side.other).name,
                tournament=name,
            )
        case e.EndedByTournament(Cause.ABSENT, side) if side is not None:
            return msg(
                "{name} is out of the tournament for not turning up, and so forfeits this game.",
                name=game.player(side).name,
            )
        case e.EndedByTournament(_, side) if side is not None:
            return msg("{name} has left the tournament, and so loses this game.", name=game.player(side).name)
        case e.EndedByTournament(Cause.END_DATE):
            return msg("The tournament has reached its end date, so this game is drawn. It is not rated.")
        case e.EndedByTournament(Cause.SCORED):
            return msg("The tournament's organiser has decided this game.")
        case e.EndedByTournament():
            return msg("The tournament was cancelled, and this game with it.")
        case e.ForfeitCounted():
            return msg(
                "You have forfeited this game. If you forfeit the next too, you are out of the tournament."
            )
        case e.Climbed(side, place):
            return msg(
                "{name} climbs to place {place} on the ladder.", name=game.player(side).name, place=place
            )
    return None


def _mail(
    tournament: Tournament, subject: Message, *paragraphs: Message | None, tables: Sequence[Table] = ()
) -> Report:
    button = Link(msg("See the tournament"), f"/tournaments/{tournament.id}")
    return Report(list(filter(None, paragraphs)), subject, tables, button=button)


def _on_entering(event: e.TournamentEvent) -> Report | None:
    tournament, number, name = event.tournament, event.tournament.id, title(event.tournament)
    match event:
        case e.InvitedToTournament():
            return _invitation(tournament)
        case e.TournamentJoined():
            return _joined(event)
        case e.TournamentDeclined():
            told = msg(
                'You have not joined {tournament}. If you think again, reply "join {number}".',
                tournament=name,
                number=number,
            )
            return Report([told], msg("You declined the invitation"))
        case e.TournamentLeft(was_absent=True):
            why = (
                msg(
                    "You are off the ladder in {tournament}, because your first turn in a game never came. "
                    'To start again at its foot, reply "join {number}".',
                    tournament=name,
                    number=number,
                )
                if tournament.is_ladder
                else msg(
                    "You are out of {tournament}, because you forfeited two games in a row. "
                    "Your remaining games in it are lost, but not rated.",
                    tournament=name,
                )
            )
            return _mail(tournament, msg("You are out of tournament {number}", number=number), why)
        case e.TournamentLeft():
            lost = msg("Any games that you had left in it are lost.") if tournament.started_at else None
            told = sentences(msg("You have left {tournament}.", tournament=name), lost)
            return _mail(tournament, msg("You have left tournament {number}", number=number), told)
        case e.TournamentRejoined():
            told = msg(
                "You are back in {tournament}, as a game that you had forfeited goes on.", tournament=name
            )
            return _mail(tournament, msg("You are back in tournament {number}", number=number), told)
    return None


def _invitation(tournament: Tournament) -> Report:
    rules, organiser = notation.GAMES[tournament.terms.variant], tournament.organiser
    invited = (
        msg(
            "{name} invites you to play {game} by email in {tournament}.",
            name=organiser.name,
            game=rules.title,
            tournament=title(tournament),
        )
        if organiser
        else msg(
            "You are invited to play {game} by email in {tournament}.",
            game=rules.title,
            tournament=title(tournament),
        )
    )
    how = msg(
        'Reply to this mail with the word "join" to play, or ignore it if you would rather not. '
        "There is nothing to install, and each mail shows the board and how to move."
    )
    starts = descriptions.how_it_starts(tournament) if tournament.status is Status.OPEN else None
    public = msg(
        "Your games will be public, under the name that your mail app sends. Your address is never shown."
    )
    no_more = (
        msg(
            'For no more invitations from this player, reply "block {name}". '
            'For no more mail at all, reply "stop".',
            name=organiser.name,
        )
        if organiser
        else msg('For no more mail at all, reply "stop".')
    )
    return Report(
        [sentences(invited, starts), rules.summary, how],
        msg("An invitation to a tournament of {game}", game=rules.title),
        [descriptions.terms_table(tournament)],
        button=ReadyReply(msg("Join"), f"join {tournament.id}"),
        small_print=[public, no_more],
    )


def _joined(event: e.TournamentJoined) -> Report:
    tournament, number = event.tournament, event.tournament.id
    if tournament.status is Status.RUNNING:
        what_next = sentences(
            msg("You start at the foot of the ladder, in place {place}.", place=event.entrants),
            _how_to_climb(tournament) if event.entrants > 1 else None,
        )
    elif event.entrants == tournament.starts_with:
        what_next = msg("You were the last player that it waited for, so it starts now.")
    else:
        what_next = sentences(
            plural(
                "{count} player has joined so far.", "{count} players have joined so far.", event.entrants
            ),
            descriptions.how_it_starts(tournament),
            None
            if tournament.is_ladder
            else msg("Your games will then come by mail, so there is nothing more to do."),
        )
    return _mail(
        tournament,
        msg("You have joined tournament {number}", number=number),
        msg("You have joined {tournament} as {name}.", tournament=title(tournament), name=event.own_name),
        what_next,
        msg('To withdraw, send "leave {number}".', number=number),
        tables=[descriptions.terms_table(tournament)],
    )


def _how_to_climb(tournament: Tournament) -> Message:
    return msg('To challenge someone above you, reply "climb {number}".', number=tournament.id)


def _on_organising(event: e.TournamentEvent) -> Report | None:
    tournament, number, name = event.tournament, event.tournament.id, title(event.tournament)
    match event:
        case e.TournamentMade():
            return _made(tournament)
        case e.TournamentInvitationsSent(_, sent, not_sent, past_the_limit):
            return _mail(
                tournament,
                msg("Invitations to tournament {number}", number=number),
                msg("Invitations are on their way to {who}.", who=all_of(sent)) if sent else None,
                msg(
                    "No invitation went to {who}. They have one already, have joined, or cannot be reached.",
                    who=all_of(not_sent),
                )
                if not_sent
                else None,
                msg(
                    "You have reached the day's limit on new addresses, so invite {who} tomorrow. "
                    "The operator has no such limit.",
                    who=all_of(past_the_limit),
                )
                if past_the_limit
                else None,
            )
        case e.OrganiserSaid(_, speaker, pieces):
            return _mail(
                tournament,
                msg("A message about tournament {number}", number=number),
                msg("This is for the players of {tournament}.", tournament=name),
                said(speaker, pieces),
            )
        case e.SaidToEntrants(has_readers=False):
            told = msg("Your words went to nobody, as {tournament} has no other players.", tournament=name)
            return _mail(tournament, msg("Your message has no readers"), told)
        case e.SaidToEntrants():
            told = msg("Your words are on their way to the players of {tournament}.", tournament=name)
            return _mail(tournament, msg("Your message is on its way"), told)
        case e.TournamentScored(_, game_id, result):
            told = msg(
                "Game {game} of {tournament} now has the result {result}, and both players are told.",
                game=game_id,
                tournament=name,
                result=result,
            )
            return _mail(tournament, msg("A result in tournament {number}", number=number), told)
        case e.TournamentCancelled(_, has_lapsed):
            told = (
                msg("Time has run out for {tournament}, which never started.", tournament=name)
                if has_lapsed
                else msg("There will be no more games in {tournament}, as it is cancelled.", tournament=name)
            )
            rest = msg("Games that were over keep their results.") if tournament.started_at else None
            return _mail(
                tournament, msg("Tournament {number} is cancelled", number=number), sentences(told, rest)
            )
    return None


def _made(tournament: Tournament) -> Report:
    number = tournament.id
    commands = [
        (msg("To play in it yourself"), f"join {number}"),
        (msg("To invite players or addresses"), f"tournament invite {number} friend@example.net"),
        *(
            [(msg("To start it now"), f"tournament start {number}")]
            if tournament.status is Status.OPEN
            else []
        ),
        (msg("To write to its players"), f"tournament say {number} ..."),
        (msg("To call it off"), f"tournament cancel {number}"),
    ]
    joining = (
        msg("Only those whom you invite can join.")
        if tournament.is_private
        else msg('Anyone can join by sending "join {number}" to this server.', number=number)
    )
    return _mail(
        tournament,
        msg("Tournament {number} is open", number=number),
        msg("You have opened {tournament}.", tournament=title(tournament)),
        sentences(
            joining, descriptions.how_it_starts(tournament) if tournament.status is Status.OPEN else None
        ),
        tables=[
            Table(msg("What you can send"), [(label, verbatim(text)) for label, text in commands]),
            descriptions.terms_table(tournament),
        ],
    )


def _on_progress(event: e.TournamentEvent) -> Report | None:
    tournament, number, name = event.tournament, event.tournament.id, title(event.tournament)
    tables = descriptions.tables(event.standings) if isinstance(event, e.WithStandings) else []
    match event:
        case e.StandingsShown():
            told = msg("This is how {tournament} stands.", tournament=name)
            subject = msg("The standings of tournament {number}", number=number)
            empty = None if tables else msg("It has no players.")
            return _mail(tournament, subject, sentences(told, _status(tournament), empty), tables=tables)
        case e.TournamentStarted():
            return _started(tournament, tables)
        case e.FinalStarted():
            told = msg(
                "The groups of {tournament} are over, and their winners now play the final.", tournament=name
            )
            return _mail(
                tournament, msg("The final of tournament {number}", number=number), told, tables=tables
            )
        case e.TournamentEndsSoon():
            return _warning(event)
        case e.TournamentFinished():
            return _finished(event, tables)
    return None


def _status(tournament: Tournament) -> Message | None:
    match tournament.status:
        case Status.OPEN:
            return descriptions.how_it_starts(tournament)
        case Status.FINISHED:
            return msg("It is over.")
        case Status.CANCELLED:
            return msg("It was cancelled.")
    return None


def _started(tournament: Tournament, tables: list[Table]) -> Report:
    how = plural(
        "Each game comes in a mail of its own. A player has {count} at a time, "
        "and the next starts by itself.",
        "Each game comes in a mail of its own. A player has up to {count} at a time, "
        "and the next starts by itself.",
        tournament.at_once,
    )
    return _mail(
        tournament,
        msg("Tournament {number} has started", number=tournament.id),
        msg("Play has begun in {tournament}.", tournament=title(tournament)),
        _how_to_climb(tournament) if tournament.is_ladder else sentences(how, _FORFEITS),
        msg(
            'The next one is open already. To play in it too, send "join {number}".',
            number=tournament.next_id,
        )
        if tournament.next_id
        else None,
        tables=[*tables, descriptions.terms_table(tournament)],
    )


def _warning(event: e.TournamentEndsSoon) -> Report:
    tournament, running = event.tournament, event.running
    told = msg(
        "Play in {tournament} ends on {moment}. Games that are still running then are drawn and not rated, "
        "and those that have not begun score nothing.",
        tournament=title(tournament),
        moment=times.moment(tournament.ends_at) if tournament.ends_at else "",
    )
    games = plural(
        "That concerns game {numbers}.",
        "That concerns games {numbers}.",
        len(running),
        numbers=with_commas(map(str, running)),
    )
    scoring = (
        msg(
            'Until then you may decide those of other players, as in "tournament score {number} {game} 1-0".',
            number=tournament.id,
            game=running[0] if running else 0,
        )
        if event.is_organiser
        else msg("Until then the organiser may decide them.")
    )
    subject = msg("Tournament {number} ends soon", number=tournament.id)
    return _mail(tournament, subject, told, sentences(games, scoring) if running else None)


def _finished(event: e.TournamentFinished, tables: list[Table]) -> Report:
    tournament, winners = event.tournament, event.winners
    over = (
        msg(
            "A result in {tournament} has changed, so here is its final table again.",
            tournament=title(tournament),
        )
        if event.is_corrected
        else msg("Play in {tournament} is over.", tournament=title(tournament))
    )
    won = descriptions.winners(winners) if winners else None
    own = msg("You finished in place {place}.", place=event.own_place) if event.own_place else None
    subject = msg("The result of tournament {number}", number=tournament.id)
    return _mail(tournament, subject, sentences(over, won, own), tables=tables)


def _listed(event: e.TournamentsListed) -> Report:
    def row(tournament: Tournament, count: int) -> tuple[Message, Message]:
        facts = [descriptions.kind(tournament), descriptions.entrants(tournament, count)]
        if tournament.takes_entries and tournament.is_private:
            facts.append(msg("by invitation"))
        elif tournament.takes_entries:
            facts.append(msg('to play, send "join {number}"', number=tournament.id))
        return title(tournament), with_commas(facts)

    tables = [
        Table(heading, rows)
        for heading, is_open in ((msg("Open for entries"), True), (msg("Being played"), False))
        if (rows := [row(*each) for each in event.listed if each[0].takes_entries == is_open])
    ]
    opening = (
        msg('For the table of one, reply "standings" and its number.')
        if event.listed
        else msg("No tournament is open or running.")
    )
    own = msg('To make one, send a line such as "tournament new round-robin evoq players 8 named Our Cup".')
    more = [msg("The site has the older ones.")] if event.has_more else []
    button = Link(msg("All tournaments"), "/tournaments")
    return Report([opening, *more, own], msg("Open and running tournaments"), tables, button=button)
