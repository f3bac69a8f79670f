"""Puzzles and lessons on the tapping board. All their state is in the URL: the right turns so far."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from flask import Blueprint, Response, abort, request

import notation
from notation import Draft, Turn
from notation.messages import msg
from notation.registry import COURSES
from pbem.features.exercises import events, solving
from pbem.features.exercises.actions import FIRST_GAME_LEVEL
from pbem.features.exercises.events import NoSuchExercise
from pbem.features.exercises.solving import WHOLE_SOLUTION, Exercise, Verdict
from pbem.mail.understanding.typing_box import read_typed_turn
from pbem.web.pages import MenuEntry, Pages
from pbem.web.parameters import find_variant, number_parameter, steps_parameter
from pbem.web.templating import render

blueprint = Blueprint("exercises", __name__, static_folder="static", static_url_path="/static/exercises")
PAGES = Pages(
    blueprints=[blueprint],
    menu=[
        MenuEntry(20, "exercises.learn", msg("Lessons")),
        MenuEntry(30, "exercises.puzzles", msg("Puzzles")),
    ],
    parts="exercises/parts.html",
    read_turn=read_typed_turn,
)


@blueprint.get("/learn")
@blueprint.get("/learn/<name>")
@blueprint.get("/learn/<name>/<int:number>")
def learn(name: str | None = None, number: int = 1) -> Response:
    variant = find_variant(name).name
    lessons = COURSES[variant].lessons if variant in COURSES else []
    if not 1 <= number <= len(lessons):
        abort(404, NoSuchExercise(variant, len(lessons), is_lesson=True).explain())
    return _page(
        "exercises/lesson.html", Exercise.of_lesson(variant, number), lessons=lessons, level=FIRST_GAME_LEVEL
    )


@blueprint.get("/puzzles")
@blueprint.get("/puzzles/<name>")
@blueprint.get("/puzzles/<name>/<int:number>")
def puzzles(name: str | None = None, number: int = 1) -> Response:
    variant = find_variant(name).name
    every = solving.puzzles_of(variant)
    if not 1 <= number <= len(every):
        abort(404, NoSuchExercise(variant, len(every), is_lesson=False).explain())
    by_length = groupby(range(1, len(every) + 1), lambda each: every[each - 1].length)
    numbers = {length: list(group) for length, group in by_length}
    return _page("exercises/puzzle.html", Exercise.of_puzzle(variant, number), numbers=numbers)


def _page(template: str, start: Exercise, **values: Any) -> Response:
    """Renders an exercise, and judges the solver's newest turn.

    That turn is the last of the parameter `turns`, typed as `turn`, or tapped to its end in `steps`.
    """
    exercise, answered, verdict = _replayed(start)
    steps, typed, fault = [] if exercise.is_solved else steps_parameter(), request.args.get("turn", ""), None
    draft = exercise.position.draft(steps)
    try:
        turn = _tried(exercise, draft if steps else None, typed.strip())
    except notation.NotationError as error:
        turn, fault = None, error.message
    if turn:
        answered, verdict = exercise, exercise.judge(turn)
        exercise, steps = exercise.after(verdict), []
        draft = exercise.position.draft()
    if not (turn and verdict and verdict.is_right):
        exercise = replace(exercise, hints=number_parameter("hint", WHOLE_SOLUTION) or 0)
    if exercise.is_solved:
        draft = Draft(msg("Solved!"), exercise.position)
    played = list(exercise.turns[::2])
    page = render(
        template,
        exercise=exercise,
        title=events.title(exercise),
        task=events.task(start if exercise.is_solved else exercise),
        hint=events.hint(exercise),
        verdict=verdict,
        judgement=answered and verdict and events.judgement(answered, verdict),
        reasons=answered and verdict and events.reasons(answered, verdict),
        draft=draft,
        steps=steps,
        picture=draft.shown.picture(exercise.solver, draft.turn if steps and draft.turn else exercise.last),
        here={"turns": " ".join(played) or None, "hint": exercise.hints or None},
        with_draft=" ".join([*played, str(draft.turn)]),
        typed=typed if fault else "",
        fault=fault,
        **values,
    )
    return Response(page, 400 if fault else 200)


def _replayed(exercise: Exercise) -> tuple[Exercise, Exercise | None, Verdict | None]:
    """Plays the solver's turns in the URL, up to the first wrong one.

    Returns the exercise after them, the exercise before the last that was judged, and the verdict on that
    one.
    """
    answered = verdict = None
    for text in request.args.get("turns", "").split():
        answered, verdict = exercise, exercise.judge(exercise.position.parse(text))
        exercise = exercise.after(verdict)
        if exercise.is_solved or not verdict.is_right:
            break
    return exercise, answered, verdict


def _tried(exercise: Exercise, draft: Draft | None, typed: str) -> Turn | None:
    """Returns the turn that the solver typed or finished tapping, if any."""
    if typed and not exercise.is_solved:
        return read_typed_turn(exercise.position, typed)
    return draft.turn if draft and not draft.choices else None
