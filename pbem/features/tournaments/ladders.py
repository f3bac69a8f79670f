"""Whom a player on a ladder may challenge."""

from datetime import datetime, timedelta

from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.refusals import Fault, Hindrance, NobodyToChallenge
from pbem.play.accounts import mailboxes, players
from pbem.play.accounts.players import Player
from pbem.play.clocks import pauses

REACH = 3  # places
PAUSE = timedelta(days=7)  # between two games of the same players


def defender_for(locked: LockedTournament, challenger: Player, wanted: str | None) -> Player:
    """The one who is wanted, or else the highest who is free. Raises `Refusal` if there is none."""
    locked.work_out_places()
    entries = locked.by_player()
    order = sorted(locked.entrants(), key=lambda each: entries[each.id].place or 0)
    if challenger not in order:
        raise locked.refusal(Fault.NOT_IN)
    within_reach = order[: order.index(challenger)][-REACH:]
    if not within_reach:
        raise locked.refusal(Fault.AT_THE_TOP)
    if wanted:
        # A refusal repeats what was typed, so it tells neither whose an address is nor that it is anyone's.
        found = (players.by_address if "@" in wanted else players.by_name)(locked.db, wanted)
        within_reach = [each for each in within_reach if each == found]
        if not within_reach:
            raise NobodyToChallenge([(wanted, Hindrance.OUT_OF_REACH, None)])
    hindered = []
    for each in within_reach:
        if hindrance := _hindrance(locked, challenger, each):
            hindered.append((wanted or each.name, *hindrance))
        elif locked.running_games()[challenger.id] >= locked.tournament.at_once:
            raise locked.refusal(Fault.NO_ROOM)
        else:
            return each
    raise NobodyToChallenge(hindered)


def _hindrance(
    locked: LockedTournament, challenger: Player, defender: Player
) -> tuple[Hindrance, datetime | None] | None:
    db, now = locked.db, locked.now
    met = [each for each in locked.pairings_of(defender) if challenger.id in each.players]
    if any(each.is_running for each in met):
        return Hindrance.PLAYING_YOU, None
    # Whoever has just lost their place may try to win it back at once.
    last = max((each.ended_at for each in met if each.ended_at), default=None)
    if last and now < last + PAUSE and any(each.challenger_id == challenger.id for each in met):
        return Hindrance.MET_LATELY, last + PAUSE
    if away := pauses.vacation_at(pauses.vacations(db, defender, now), defender, now):
        return Hindrance.ON_VACATION, away.end
    if locked.running_games()[defender.id] >= locked.tournament.at_once:
        return Hindrance.BUSY, None
    takes_mail = defender.is_program or any(box.takes_mail for box in mailboxes.of_player(db, defender))
    if not takes_mail or players.is_blocked(db, defender, challenger):
        return Hindrance.NOT_REACHABLE, None
    return None
