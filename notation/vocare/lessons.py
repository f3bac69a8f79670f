"""The lessons that teach Vocare, on the smallest board. The learner plays White."""

from notation.boards import members
from notation.game import Course, Lesson, Position, Side
from notation.messages import msg
from notation.vocare import fen
from notation.vocare.board import NAMES
from notation.vocare.state import LETTERS


def _units(position: Position, side: Side) -> dict[str, str]:
    """Returns the letter of each of a side's units, by the name of its tile."""
    state = fen.read(position.fen())
    return {NAMES[tile]: LETTERS[state.levels[tile]] for tile in members(state.units(side))}


def _walls(position: Position, side: Side) -> set[str]:
    return {NAMES[tile] for tile in members(fen.read(position.fen()).walls(side))}


def _has_a_city(position: Position, side: Side) -> bool:
    return bool(fen.read(position.fen()).cities(side))


_MOVING = Lesson(
    name="moving",
    title=msg("Moving"),
    rules=[
        msg(
            "You win Vocare by leaving the enemy with no unit and no city. Each side starts with six "
            "Soldiers, and a roll of the dice decides who moves first. The board is usually 8 by 8, and "
            "its tiles are named as in chess."
        ),
        msg(
            "In a turn you do one thing: act with one unit, merge, or summon. You may never pass. "
            "A unit takes at least one action and at most its level: 1 for a Soldier, 2 for a Knight, "
            "3 for a Judge and 4 for a Sovereign."
        ),
        msg(
            "Every action is on one of the eight tiles around the unit, so diagonals count. "
            "The simplest is a move, to a tile that holds no unit and no enemy wall."
        ),
    ],
    writing=msg('Write the unit and every tile of its way, as in Kc1-c2-b3 or "knight c1 to c2, then b3".'),
    fen="1s2s1/6/6/6/6/S1K2S w - - 1",
    task=msg("Bring one of your units to d3."),
    goal=lambda after: "d3" in _units(after, Side.WHITE),
    miss=msg("No unit of yours stands on d3."),
    hint=msg("The tile d3 is two moves away, and only your Knight has two actions."),
    answer="Kc1-c2-d3",
)

_ATTACKING = Lesson(
    name="attacking",
    title=msg("Attacking"),
    rules=[
        msg(
            "An attack is one action. It kills an adjacent enemy unit, whatever its level, so a Soldier can "
            "kill a Sovereign. The attacker stays where it is."
        ),
        msg("A unit with several actions may move and attack in any order."),
    ],
    writing=msg('Write an x for an attack, as in Jb2-b3xc4 or "judge b2 move b3, attack c4".'),
    fen="5s/6/2vk2/6/1J4/5S w - - 1",
    task=msg("Kill two units in one turn."),
    goal=lambda after: len(_units(after, Side.BLACK)) == 1,
    miss=msg("You have not killed two units."),
    hint=msg("Move your Judge to a tile that is adjacent to both, and it has two actions left."),
    answer="Jb2-c3xc4xd4",
)

_MERGING = Lesson(
    name="merging",
    title=msg("Merging"),
    rules=[
        msg(
            "Two adjacent units of yours of the same level can merge into one of the next level, on either "
            "of their tiles. That takes the whole turn."
        ),
        msg("Two Soldiers make a Knight, two Knights a Judge, and two Judges a Sovereign, the highest."),
    ],
    writing=msg('Write the two tiles and the new unit, as in Sa1-b1=K, or write "a1 merge b1".'),
    fen="1s2k1/6/6/4K1/3K2/SS4 w - - 1",
    task=msg("Make a Judge."),
    goal=lambda after: "J" in _units(after, Side.WHITE).values(),
    miss=msg("You have no Judge."),
    hint=msg("Your Knights on d2 and e3 are adjacent, because diagonals count."),
    answer="Kd2-e3=J",
)

_WALLS = Lesson(
    name="walls",
    title=msg("Walls"),
    rules=[
        msg(
            "One action builds one level of wall, on a bare tile or on a wall of yours, up to a height of 9. "
            "You cannot build adjacent to an enemy wall. Another action removes one level of your own wall. "
            "Nothing is built or removed under a unit."
        ),
        msg("Your units hop on and off your own walls, however high. Enemy units cannot step on them."),
    ],
    writing=msg('Write + to build and ~ to remove, as in Kc2+c1~c1 or "knight c2 build c1, remove c1".'),
    fen="4s1/6/6/6/2K3/6 w b2 d4,e3 1",
    task=msg("In one turn, remove your wall on b2 and build one on another tile."),
    goal=lambda after: bool(walls := _walls(after, Side.WHITE)) and "b2" not in walls,
    miss=msg("The wall on b2 must be gone, and a wall of yours must stand somewhere else."),
    hint=msg("Your Knight has one action for each. Build on a tile that is not adjacent to Black's walls."),
    answer="Kc2~b2+b3",
)

_CITIES = Lesson(
    name="cities",
    title=msg("Cities"),
    rules=[
        msg(
            "A city is a region that your walls close off, with no enemy unit and no enemy wall in it. "
            "The edge of the board closes a region like a wall."
        ),
        msg("A diagonal gap leaves the region open, so the walls must meet side to side."),
    ],
    writing=msg('Write + to build, as in Sf1+e1 or "f1 build e1".'),
    fen="1s4/4s1/6/6/2S3/5S w a2,b1 - 1",
    task=msg("Make a city."),
    goal=lambda after: _has_a_city(after, Side.WHITE),
    miss=msg("Your walls do not close off any region yet."),
    hint=msg("The corner a1 is still open, through the diagonal gap at b2."),
    answer="Sc2+b2",
)

_SUMMONING = Lesson(
    name="summoning",
    title=msg("Summoning"),
    rules=[
        msg(
            "To summon, put a new Soldier on as many empty tiles of one of your cities as you like. "
            "That takes the whole turn. You never run out of Soldiers, or of walls."
        ),
    ],
    writing=msg('Write the tiles, as in S@a1,b1 or "summon a1 and b1".'),
    fen="1s4/4s1/6/6/4S1/6 w a3,b3,c1,c2,c3 - 1",
    task=msg("Summon at least three Soldiers."),
    goal=lambda after: len(_units(after, Side.WHITE)) >= 4,
    miss=msg("You have not summoned three Soldiers."),
    hint=msg("Your city has four empty tiles: a1, a2, b1 and b2."),
    answer="S@a1,a2,b1,b2",
)

_BREACHING = Lesson(
    name="breaching",
    title=msg("Breaching a city"),
    rules=[
        msg(
            "An attack on an enemy wall takes one level off it. A unit shields the wall that it stands on: "
            "the attack kills the unit and leaves the wall."
        ),
        msg(
            "A unit that knocks down the last level of a wall cannot move again in that turn, though it may "
            "still attack, build and remove. A city that lies open to an enemy unit is a city no more."
        ),
    ],
    writing=msg('Write an x for each attack, as in Jd3-d4xe5xe5 or "d3 move d4, attack e5, attack e5".'),
    fen="6/4s1/6/3J2/6/6 w - e5:2,e6:4,f5:2 1",
    task=msg("Black has a city on f6. Break it open."),
    goal=lambda after: not _has_a_city(after, Side.BLACK),
    miss=msg("Black still has a city."),
    hint=msg("The wall on e5 is shielded, but the one on f5 is not, and it is only two high."),
    answer="Jd3-e4xf5xf5",
)

_WINNING = Lesson(
    name="winning",
    title=msg("Winning"),
    rules=[
        msg(
            "You win as soon as the enemy has no unit and no city, and your turn stops there. "
            "A side with a city and no unit plays on, by summoning."
        ),
        msg("A game is drawn by agreement, or on a claim once the same position has stood three times."),
    ],
    writing=msg('Write an x for an attack, as in Jc3-b4xc5 or "judge c3 move b4, attack c5".'),
    fen="6/2s3/6/2J3/6/6 w - e5,e6:3,f5:3 1",
    task=msg("Win the game."),
    goal=lambda after: after.outcome() is not None,
    miss=msg("Black still has a unit or a city."),
    hint=msg("One tile is adjacent to both the Soldier and the lowest wall."),
    answer="Jc3-d4xc5xe5",
)

COURSE = Course(
    [_MOVING, _ATTACKING, _MERGING, _WALLS, _CITIES, _SUMMONING, _BREACHING, _WINNING], puzzle_lengths=(1, 2)
)
