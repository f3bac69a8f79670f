"""Random legal turns are put into words, and one thing is added, dropped or changed.

Whatever then acts must say the same as the sentence. A sentence is made from a `dict` of what it says.
The check compares that with the turn's notation and the board, so it uses nothing of the reader.
"""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest

from tests.mail.understanding.situations import read, to_move
from tests.notation.positions import GATES, HEXES, evoq, vocare
from tests.support.budgets import examples

EVOQ_PIECES = {
    "E": ("elf", "エルフ"),
    "C": ("cerberus", "ケルベロス"),
    "U": ("unicorn", "ユニコーン"),
    "S": ("siren", "セイレーン"),
    "G": ("griffin", "グリフィン"),
    "P": ("pegasus", "ペガサス"),
    "D": ("dragon", "ドラゴン"),
}
SORCERIES = {
    "Guard": "ガード",
    "Delay": "ディレイ",
    "Fly": "フライ",
    "Boost": "ブースト",
    "Clock": "クロック",
}
UNITS = {
    "S": ("soldier", "兵士"),
    "K": ("knight", "ナイト"),
    "J": ("judge", "ジャッジ"),
    "V": ("sovereign", "ソブリン"),
}
TILES = [column + row for column in "abcd" for row in "1234"]
EN, JA = 0, 1


def thing(names, language, letter, tile):
    """Words for a piece, a tile, or the piece on the tile."""
    if not (letter and tile):
        return tile or (letter and ("the {}", "{}")[language].format(names[letter][language]))
    return ("the {0} on {1}", "{1}の{0}")[language].format(names[letter][language], tile)


def with_one_change(dice, said, choices):
    """Returns what is said with one of its values added, dropped or replaced."""
    key = dice.choice(sorted(choices))
    return said | {key: "" if said[key] and dice.random() < 0.3 else dice.choice(choices[key])}


class Evoq:
    WRITTEN = re.compile(r"((?:\w+,)*)(\w)(?:@|(\w\d)([-x]))(\w\d)(?:=(\w))?(?:/(\w))?")

    def __init__(self, dice):
        self.dice = dice
        hexes = list(dict.fromkeys(dice.sample(GATES, 3) + dice.sample(HEXES[18:43], 8)))
        letters = [*dice.choices("CUSGPcusgp", k=len(hexes) - 2), "E", "e"]
        self.board = dict(zip(hexes, letters, strict=True))
        pits = "".join(dice.choices("cusgp", k=dice.choice([0, 1, 3]))) or "-"
        self.position = evoq(" ".join(letter + at for at, letter in self.board.items()), pits=pits)

    def facts(self, turn):
        casts, piece, origin, sign, target, result, back = self.WRITTEN.fullmatch(turn).groups("")
        verb = "fuse" if result else {"": "evoke", "-": "move", "x": "attack"}[sign]
        first, second, *_ = *casts.split(","), "", ""
        met = self.board.get(target, "").upper()
        return {"first": first, "second": second, "piece": piece, "origin": origin, "verb": verb} | {
            "met": met, "target": target, "result": result, "back": back, "victim": "",
        }  # fmt: skip

    def kind(self, turn):
        return re.sub(r"\w", "", turn) + "x" * ("x" in turn)

    def said_of(self, turn):
        said = self.facts(turn)
        spare = ["piece", "origin"] * bool(said["origin"]) + ["met", "target"] * bool(said["met"])
        return said | dict.fromkeys(self.dice.sample([*spare, "result"], 1), "")

    def changed(self, said):
        pieces, tiles = list(EVOQ_PIECES), [*self.board, *self.dice.sample(HEXES, 4)]
        choices = dict.fromkeys(["piece", "met", "result", "back", "victim"], pieces)
        choices |= {"origin": tiles, "target": tiles, "first": list(SORCERIES), "second": list(SORCERIES)}
        if self.dice.random() < 0.2:
            return said | {"verb": self.dice.choice(["evoke", "move", "attack", "fuse"])}
        return with_one_change(self.dice, said, choices)

    def words(self, said, language):
        mover = thing(EVOQ_PIECES, language, said["piece"], said["origin"])
        aim = thing(EVOQ_PIECES, language, said["met"], said["target"])
        if not (mover and aim):
            return None
        forms = {
            "evoke": (["evoke {0} on {1}", "I summon {0} at {1}"], ["{1}に{0}を召喚します"]),
            "move": (["move {0} to {1}", "{0} goes to {1}"], ["{0}を{1}へ移動します"]),
            "attack": (["{0} takes {1}", "attack {1} with {0}"], ["{0}で{1}を攻撃", "{1}を{0}で取ります"]),
            "fuse": (["fuse {0} with {1}", "{0} fuses with {1}"], ["{0}を{1}に合体"]),
        }
        casts = [(f"cast {each}, then ", f"{SORCERIES[each]}を発動して、") for each in self.casts(said)]
        endings = {
            "victim": (" and captures the {}", "、{}を攻撃"),
            "result": (" to make a {}", "、{}にします"),
            "back": (" and give back the {}", "、{}を返します"),
        }
        return (
            "".join(each[language] for each in casts)
            + self.dice.choice(forms[said["verb"]][language]).format(mover, aim)
            + "".join(
                form[language].format(EVOQ_PIECES[said[key]][language])
                for key, form in endings.items()
                if said[key]
            )
        )

    def casts(self, said):
        return sorted(filter(None, [said["first"], said["second"]]))

    def says_the_same(self, said, turn):
        done = self.facts(turn)
        verb = "fuse" if said["result"] and said["verb"] == "move" else said["verb"]
        if said["victim"]:  # "move to e4 and capture the Siren" is one attack
            if verb == "attack" or said["victim"] != done["met"] or "x" not in turn:
                return False
            verb = "attack" if verb == "move" else verb
        # The notation lets `d3-e5` be an attack, and `Se1xe5=P` is both an attack and a fusion.
        fits = {done["verb"], *["move"] * (done["verb"] == "attack" and bool(said["target"]))}
        fits |= {"attack"} if "x" in turn and said["result"] else set()
        keys = ("piece", "origin", "met", "target", "result", "back")
        return (
            verb in fits
            and self.casts(said) == self.casts(done)
            and all(said[key] in ("", done[key]) for key in keys)
        )


class Vocare:
    def __init__(self, dice):
        self.dice = dice
        tiles = dice.sample(TILES, 9)
        self.board = dict(zip(tiles, [*dice.choices("SKKJV", k=3), *dice.choices("skjv", k=3)], strict=False))
        units = " ".join(letter + at for at, letter in self.board.items())
        walls = f"{tiles[6]},{tiles[7]}:2,f6,g6,h6,f7,f8"
        self.position = vocare(f"{units} sa8", walls, f"{tiles[8]}:2")

    def facts(self, turn):
        if "@" in turn:
            tiles = turn[2:].split(",")
            return {"verb": "summon", "unit": "S", "tiles": tiles, "count": str(len(tiles))}
        unit, origin = turn[0], turn[1:3]
        if "=" in turn:
            return {"verb": "merge", "unit": unit, "origin": origin, "target": turn[4:6], "result": turn[-1]}
        alive, steps = {at: letter.upper() for at, letter in self.board.items() if letter.islower()}, []
        for sign, tile in re.findall(r"([-x+~])(\w\d)", turn):
            steps.append({"sign": sign, "tile": tile, "victim": alive.pop(tile, "") if sign == "x" else ""})
        return {"verb": "act", "unit": unit, "origin": origin, "steps": steps}

    def kind(self, turn):
        return "".join(sorted(set(re.findall("[-x+~=@]", turn))))

    def said_of(self, turn):
        said = self.facts(turn)
        if said["verb"] != "act":
            return said
        steps = [
            each | {"tile": ""} if each["victim"] and self.dice.random() < 0.5 else each
            for each in said["steps"]
        ]
        return (
            said
            | {"steps": steps}
            | dict.fromkeys(self.dice.sample(["unit", "origin", "verb"], 1), "")
            | {"verb": "act"}
        )

    def changed(self, said):
        dice = self.dice
        if said["verb"] == "summon":
            lists = [said["tiles"][1:], [*said["tiles"], dice.choice(["g7", "h8", "a1"])]]
            return with_one_change(dice, said, {"unit": "SK", "count": "1234", "tiles": lists})
        choices = {"unit": "SKJV", "origin": TILES}
        if said["verb"] == "merge":
            return with_one_change(dice, said, choices | {"target": TILES, "result": "KJV"})
        steps, at = list(said["steps"]), dice.randrange(len(said["steps"]))
        altered = with_one_change(dice, steps[at], {"tile": TILES, "victim": "SKJV"})
        others = [
            [],
            [altered],
            [steps[at] | {"sign": dice.choice("-x+~")}],
            [steps[at], altered],
            [steps[at], {"sign": "x", "tile": "", "victim": dice.choice("SKJV")}],
        ]
        lists = [[*steps[:at], *other, *steps[at + 1 :]] for other in others]
        return (
            said | {"steps": dice.choice(lists)}
            if dice.random() < 0.8
            else with_one_change(dice, said, choices)
        )

    def words(self, said, language):
        if said["verb"] == "summon":
            unit, count = UNITS[said["unit"] or "S"][language], said["count"]
            tiles = (" and ", "と")[language].join(said["tiles"])
            forms = (
                f"summon {count} {unit}s on {tiles}",
                f"{tiles}に{unit}を{count and count + '体'}召喚します",
            )
            return tiles and forms[language]
        unit = thing(UNITS, language, said["unit"], said["origin"])
        if said["verb"] == "merge":
            result = said["result"] and (" to make a {}", "、{}にします")[language].format(
                UNITS[said["result"]][language]
            )
            return (
                unit
                and said["target"]
                and ("merge {} into {}", "{}を{}に合体")[language].format(unit, said["target"]) + result
            )
        forms = {
            "-": (["moves to {}", "steps to {}"], ["{}へ移動"]),
            "x": (["attacks {}", "hits {}"], ["{}を攻撃"]),
            "+": (["builds a wall on {}", "puts a wall on {}", "wall {}"], ["{}に壁を建て", "{}に壁を作り"]),
            "~": (["removes the wall on {}"], ["{}の壁を撤去"]),
        }
        clauses, last = [], ""
        for step in said["steps"]:
            aim = thing(UNITS, language, step["victim"] * (step["sign"] == "x"), step["tile"])
            if not aim:
                return None
            shares_a_verb = language == EN and last == step["sign"] == "x" and self.dice.random() < 0.5
            clauses.append(
                aim if shares_a_verb else self.dice.choice(forms[step["sign"]][language]).format(aim)
            )
            last = step["sign"]
        return (
            unit
            and clauses
            and (unit + " " + " and ".join(clauses), unit + "で" + "、".join(clauses))[language]
        )

    def says_the_same(self, said, turn):
        done = self.facts(turn)
        if said["verb"] != done["verb"]:
            return False
        if said["verb"] == "summon":
            said, done = (each | {"tiles": sorted(each["tiles"])} for each in (said, done))
        steps = said.get("steps", [])
        return (
            all(said[key] in ("", done[key]) for key in said if key != "steps")
            and len(steps) == len(done.get("steps", []))
            and all(
                step["sign"] == other["sign"]
                and step["tile"] in ("", other["tile"])
                and (step["sign"] != "x" or step["victim"] in ("", other["victim"]))
                for step, other in zip(steps, done.get("steps", []), strict=True)
            )
        )


def legal_turns_by_kind(game):
    """Returns one legal turn of each kind, so that plain moves do not crowd out the rest."""
    turns = [str(turn) for turn in islice(game.position.legal_turns(), 1500)]
    if isinstance(game, Vocare):
        turns += ["S@g7", "S@g8,h7"]
    game.dice.shuffle(turns)
    return list({game.kind(turn): turn for turn in turns if turn != "pass"}.values())[:6]


@pytest.mark.parametrize("language", [EN, JA], ids=["en", "ja"])
@pytest.mark.parametrize("kind", [Evoq, Vocare])
def test_nothing_acts_but_a_turn_that_says_the_same(kind, language):
    counts = Counter()
    for seed in range(examples(25)):
        game = kind(random.Random(seed))
        situation = replace(to_move(game.position), word_folders=())
        for turn in legal_turns_by_kind(game):
            true = game.said_of(turn)
            for said in (true, *(game.changed(true) for _ in range(4))):
                if text := game.words(said, language):
                    played = [
                        str(game.position.parse(each.arguments)) for each in read(text, situation).commands
                    ]
                    assert all(game.says_the_same(said, each) for each in played), (
                        text,
                        played,
                        game.position,
                    )
                    counts[said is true, bool(played)] += 1
    # A reader that never acted would pass so far.
    assert counts[True, True] > 3 * counts[True, False]
    assert counts[False, True] and counts[False, False]
