"""The scripts that fit the weights to the bot's own games."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import notation

LIBRARY = Path(notation.__file__).parent


def run_on_a_copy(folder, script, *arguments):
    """Runs a script on the copy of the library in a folder, since it rewrites the one that it imports."""
    command = [sys.executable, LIBRARY.parent / "benchmarks" / script, *arguments]
    settings = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run(command, env=settings, capture_output=True, text=True, check=True).stdout


def test_tuning_writes_weights_that_fit_its_games_better(tmp_path):
    file = shutil.copytree(LIBRARY, tmp_path / "notation") / "evoq" / "weights.toml"
    before = tomllib.loads(file.read_text())

    def error_before_tuning(games):
        output = run_on_a_copy(
            tmp_path, "tune.py", tmp_path / "games.jsonl", "--games", games, "--work", "50"
        )
        return float(re.search(r"error (\S+)", output)[1])

    # With only a game or two, the fit's prior outweighs the data.
    first, on_the_same_games = error_before_tuning("12"), error_before_tuning("0")
    assert on_the_same_games < first
    assert tomllib.loads(file.read_text()).keys() == before.keys()
    assert tomllib.loads((LIBRARY / "evoq" / "weights.toml").read_text()) == before


# One match in which the only nudge is to the worth of Knights, and so large that one player shuns them.
ONE_MATCH = """
import notation, numpy, tune_by_matches as tuner
nudges = numpy.zeros(tuner.START.shape)
knights = tuner.WEIGHTS.names.index("knights")
nudges[0, knights] = 2 * tuner.START[0, knights]
tuner.PLIES = 6
for seed in range(4):
    change, _ = tuner.match(seed, notation.position("vocare").fen(), tuner.START, nudges, 20)
    print(numpy.sign(change[0, knights]), numpy.count_nonzero(change))
"""


def test_a_match_moves_the_nudged_weights_towards_the_better_player():
    scripts = LIBRARY.parent / "benchmarks"
    output = subprocess.check_output([sys.executable, "-c", ONE_MATCH], cwd=scripts, text=True)
    assert output.splitlines() == ["1.0 2"] * 4


def test_tuning_by_matches_rewrites_both_tables(tmp_path):
    folder = shutil.copytree(LIBRARY, tmp_path / "notation") / "vocare"
    run_on_a_copy(
        tmp_path, "tune_by_matches.py", "--steps", "1", "--matches", "1", "--work", "5", "--rate", "1"
    )
    for name in ("weights.toml", "pursuit.toml"):
        before, after = (tomllib.loads((each / name).read_text()) for each in (LIBRARY / "vocare", folder))
        assert before.keys() == after.keys()
        assert before != after
