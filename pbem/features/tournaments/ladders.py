"""The rules of a ladder: whom a player may challenge, and who gives up their place without a game."""

from datetime import datetime, timedelta

from pbem.features.tournaments import pairings
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.refusals import Fault, Hindrance, NobodyToChallenge
from pbem.play.accounts import mailboxes, players
from pbem.play.accounts.players import Player
from pbem.play.clocks import vacations

_REACH = 3  # how many players up a challenge may go
_PAUSE = timedelta(days=7)  # between two games of the same players


def defender_for(locked: LockedTournament, challenger: Player, wanted: str | None) -> Player:
    """Returns whom a ladder player challenges: the one named, or else the highest free one in reach.

    Raises `Refusal` if there is none.
    """
    if wanted and "@" in wanted:  # any other answer would show whether it is one of those players'
        raise locked.refusal(Fault.NAME_NEEDED)
    in_reach = _in_reach(locked, challenger)
    if wanted:
        named = players.by_name(locked.db, wanted)
        in_reach = {player: back_at for player, back_at in in_reach.items() if player == named}
        if not in_reach:
            raise NobodyToChallenge([(wanted, Hindrance.OUT_OF_REACH, None)])
    hindered: list[tuple[str, Hindrance, datetime | None]] = []
    for player, back_at in reversed(in_reach.items()):
        hindrance = (Hindrance.ON_VACATION, back_at) if back_at else _hindrance(locked, challenger, player)
        if hindrance is None:
            return player
        hindered.append((player.name, *hindrance))
    raise NobodyToChallenge(hindered)


def yields(locked: LockedTournament, defender: Player, challenger: Player) -> bool:
    """Returns whether a defender gives up their place, as they take no mail or block the challenger."""
    takes_mail = defender.is_program or any(
        box.takes_mail for box in mailboxes.of_player(locked.db, defender)
    )
    return not takes_mail or players.is_blocked(locked.db, defender, challenger)


def _in_reach(locked: LockedTournament, challenger: Player) -> dict[Player, datetime | None]:
    """Returns the players just above a challenger, nearest first, each with the end of any vacation.

    Those on vacation do not count toward the three.
    """
    entries = locked.by_player()
    order = sorted(locked.entrants(), key=lambda each: entries[each.id].place or 0)
    if challenger not in order:
        raise locked.refusal(Fault.NOT_IN)
    if challenger == order[0]:
        raise locked.refusal(Fault.AT_THE_TOP)
    found: dict[Player, datetime | None] = {}
    for player in reversed(order[: order.index(challenger)]):
        away = vacations.current(locked.db, player, locked.now)
        found[player] = away.end if away else None
        if list(found.values()).count(None) == _REACH:
            break
    return found


def _hindrance(
    locked: LockedTournament, challenger: Player, defender: Player
) -> tuple[Hindrance, datetime | None] | None:
    """Returns why a player who is not on vacation cannot be challenged and until when, or else None."""
    met = pairings.of_players(locked.db, locked.tournament.id, challenger, defender)
    if any(each.is_running for each in met):
        return Hindrance.PLAYING_YOU, None
    # Whoever has just lost their place may try to win it back at once.
    last = max((each.ended_at for each in met if each.ended_at), default=None)
    if last and locked.now < last + _PAUSE and any(each.challenger_id == challenger.id for each in met):
        return Hindrance.MET_LATELY, last + _PAUSE
    is_busy = locked.running_games()[defender.id] >= locked.tournament.at_once
    return (Hindrance.BUSY, None) if is_busy and not yields(locked, defender, challenger) else None
