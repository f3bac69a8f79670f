"""With a made-up catalogue, no English is left in a lesson or a puzzle, by mail or on the site."""

import pytest

from notation.registry import COURSES
from pbem.features.exercises import solving
from tests.features.exercises.test_by_mail import a_wrong_turn, ask, say
from tests.languages.test_translation import club, english_of, locales  # noqa: F401
from tests.web.test_translation import assert_translated

pytestmark = pytest.mark.sqlite_only


def test_in_mail(club):  # noqa: F811
    first, *_, last = COURSES["evoq"].lessons
    solution, mail = solving.puzzles_of("evoq")[0].solution, ask(club, "learn evoq")
    for text in (
        *("Ud1-d3", "hint", "hint", "Uf1-f4", first.answer, "learn 9", last.answer, "puzzle evoq"),
        *(str(a_wrong_turn("evoq", 1)), "hint", "resign", "moves e5", "draw", *solution[::2], "puzzle 99"),
    ):
        mail = say(club, mail, text)
        assert english_of(mail, ["UTC"]) == [], text


def test_on_the_site(club):  # noqa: F811
    paths = [f"/puzzles/vocare?hint=1&turns={a_wrong_turn('vocare', 1)}".replace("+", "%2B")]
    for name, course in COURSES.items():
        paths += [f"/learn/{name}/{number}?hint=1" for number in range(1, len(course.lessons) + 1)]
        paths += [f"/learn/{name}/{len(course.lessons)}?turns={course.lessons[-1].answer}"]
    assert_translated(club.site, paths)
