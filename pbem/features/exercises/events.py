"""The events of puzzles and lessons, and the sentences that their mail and their pages share."""

import re
from dataclasses import field

import notation
from notation.messages import Message, msg, one_of, plural, sentences, with_commas
from pbem.features.exercises.solving import CLUE, NO_HINT, WHOLE_SOLUTION, Exercise, Verdict
from pbem.play.events import Event, Refusal
from pbem.play.notices import status_words
from pbem.play.report import Diagram, Link, ReadyReply, Report


class ExerciseShown(Event):
    """Shows the solver an exercise's board and task, after the verdict on their last turn if there is one."""

    exercise: Exercise
    answered: Exercise | None = None  # the exercise as it stood before the judged turn
    verdict: Verdict | None = None
    with_rules: bool = False  # whether to repeat what a lesson teaches
    listed_tiles: list[str] = field(default_factory=list)  # whose legal turns were asked for; "" is all
    choices: list[str] = field(default_factory=list)  # the turns that an unclear answer may mean

    @property
    def suggestion(self) -> str | None:
        """The turn that the solver can try by replying yes, if their answer could mean only one."""
        return self.choices[0] if len(self.choices) == 1 else None

    def report(self) -> Report:
        exercise, answered, verdict = self.exercise, self.answered, self.verdict
        paragraphs = reasons(answered, verdict) if answered and verdict else []
        if self.suggestion:
            paragraphs.append(msg('To try {turn}, reply "yes".', turn=self.suggestion))
        elif self.choices:
            paragraphs.append(
                msg("Did you mean {turns}? Reply with one of them.", turns=one_of(self.choices))
            )
        if exercise.lesson and self.with_rules:
            paragraphs += [msg("Next comes {lesson}.", lesson=title(exercise))] if verdict else []
            paragraphs += exercise.lesson.rules
        paragraphs += filter(None, [hint(exercise), None if exercise.is_solved else task(exercise)])
        path = f"/{'learn' if exercise.lesson else 'puzzles'}/{exercise.variant}/{exercise.number}"
        return Report(
            paragraphs,
            title(exercise),
            [status_words.legal_turns(exercise.position, tile) for tile in self.listed_tiles],
            [Diagram(exercise.position, exercise.solver, exercise.last, notes=[_how_to_answer(exercise)])],
            ReadyReply(msg("Next puzzle"), f"puzzle {exercise.variant}")
            if exercise.is_solved
            else Link(msg("Solve it by tapping, on the site"), path),
            judgement(answered, verdict) if answered and verdict else None,
            [] if exercise.is_solved else [_other_commands(exercise)],
            headers={"X-PBEM-FEN": exercise.position.fen()},
        )

    def foretell(self) -> Message:
        return msg("Try {exercise}.", exercise=title(self.exercise))


class PuzzlesBeginAgain(Event):
    variant: str

    def report(self) -> Report:
        game = notation.GAMES[self.variant].title
        return Report([msg("You have had every {game} puzzle, so they begin again.", game=game)])


class CourseFinished(Event):
    """Tells a learner that they have solved the last lesson, and what to play next."""

    answered: Exercise
    verdict: Verdict
    has_new_game: bool

    def report(self) -> Report:
        rules = self.answered.rules
        if self.has_new_game:
            game = msg(
                "Now try a whole game. This one is against the computer at its easiest level, with no clock, "
                'and you can reply "hint" in it too.'
            )
        else:
            game = msg('For a new game against the computer, reply "challenge bot {game}".', game=rules.name)
        return Report(
            [
                msg(
                    "{turn} was right, and that was the last lesson. You now know all the rules.",
                    turn=self.verdict.turn,
                ),
                game,
                msg('For more practice, send "puzzle {game}".', game=rules.name),
            ],
            msg("You have finished the {game} lessons", game=rules.title),
        )


class NoSuchExercise(Refusal):
    variant: str
    how_many: int
    is_lesson: bool

    def explain(self) -> Message:
        game, last = notation.GAMES[self.variant].title, self.how_many
        if self.is_lesson and last:
            return msg("The {game} lessons are numbered from 1 to {last}.", game=game, last=last)
        if self.is_lesson:
            return msg("There are no lessons for {game}.", game=game)
        if last:
            return msg("The {game} puzzles are numbered from 1 to {last}.", game=game, last=last)
        return msg("There are no puzzles for {game}.", game=game)


def title(exercise: Exercise) -> Message:
    game, number = exercise.rules.title, exercise.number
    if exercise.lesson is None:
        return msg("{game} puzzle {number}", game=game, number=number)
    return msg(
        "{game} lesson {number} of {total}: {title}",
        game=game,
        number=number,
        total=exercise.how_many,
        title=exercise.lesson.title,
    )


def task(exercise: Exercise) -> Message:
    """Returns the sentences that tell the solver their side and what to achieve."""
    side = exercise.solver.label
    if exercise.lesson:
        return sentences(msg("You play {side}.", side=side), exercise.lesson.task)
    if exercise.turns_left == 1:
        return msg("You play {side}. Win with this turn.", side=side)
    return plural(
        "You play {side}. Win in {count} turn of your own, against any defence.",
        "You play {side}. Win in {count} turns of your own, against any defence.",
        exercise.turns_left,
        side=side,
    )


def hint(exercise: Exercise) -> Message | None:
    """Returns the hint that the solver has reached: a clue, the next turn, the solution, or None."""
    if exercise.hints == NO_HINT or exercise.is_solved:
        return None
    turns = exercise.rest_of_solution
    if exercise.hints == CLUE:
        clue = exercise.lesson.hint if exercise.lesson else _where_to_look(exercise, turns[0])
        return msg("Hint: {hint}", hint=clue)
    if exercise.hints == WHOLE_SOLUTION and len(turns) > 1:
        return msg("The solution, with the best defence, is {turns}.", turns=with_commas(turns))
    return sentences(msg("Play {turn}.", turn=turns[0]), _described(exercise.position, turns[0]))


def judgement(answered: Exercise, verdict: Verdict) -> Message:
    """Returns a verdict as a headline, such as "Right!" or "Not quite"."""
    if not verdict.is_right:
        return msg("Not quite")
    return msg("Right!") if answered.lesson or verdict.reply else msg("Solved!")


def reasons(answered: Exercise, verdict: Verdict) -> list[Message]:
    """Returns the paragraphs that explain a verdict: what the turn did, and why it is right or wrong."""
    turn, after = answered.position.step(verdict.turn)
    played = sentences(msg("You played {turn}.", turn=verdict.turn), answered.position.describe(turn))
    outcome = after.outcome() if verdict.is_right else None
    if outcome and outcome.winner is answered.solver:
        return [played, msg("You have won: {reason}.", reason=outcome.reason)]
    if outcome and outcome.winner is None:  # which may be a lesson's task
        return [played, msg("The game is a draw.")]
    if verdict.is_right and verdict.reply:
        defence = msg("{side} answers {turn}.", side=after.side.label, turn=verdict.reply)
        return [played, sentences(defence, _described(after, verdict.reply))]
    if verdict.is_right:
        return [played]
    again = msg("The turn is taken back, so try again.")
    return [played, sentences(_objection(answered, verdict, after), again)]


def _objection(answered: Exercise, verdict: Verdict, after: notation.Position) -> Message:
    """Returns why a legal turn does not solve an exercise."""
    if answered.lesson:
        return sentences(msg("That is legal, but it is not the task."), answered.lesson.miss)
    if after.outcome():
        return msg("That is legal, but it ends the game without a win.")
    if answered.turns_left == 1:
        return msg("That is legal, but it does not end the game.")
    if verdict.reply is None:
        return msg("That is legal, but it does not force a win in time.")
    side, turn = after.side.label, verdict.reply
    if after.wins_with(after.parse(turn)):
        escape = msg("That loses: {side} answers {turn} and wins.", side=side, turn=turn)
    else:
        escape = msg("That does not win in time: {side} holds out with {turn}.", side=side, turn=turn)
    return sentences(escape, _described(after, turn))


def _described(position: notation.Position, turn: str) -> Message:
    return position.describe(position.parse(turn))


def _where_to_look(exercise: Exercise, turn: str) -> Message:
    """Returns a clue that points to the first tile in a turn's notation."""
    longest_first = sorted(exercise.position.picture().tiles, key=len, reverse=True)
    tile = re.search("|".join(map(re.escape, longest_first)), turn)
    return msg("Look at {tile}.", tile=tile[0]) if tile else msg("Play {turn}.", turn=turn)


def _how_to_answer(exercise: Exercise) -> Message:
    if exercise.is_solved:
        return msg('Would you like another? Reply "yes", or "puzzle {game}".', game=exercise.variant)
    reply = msg("Reply with your turn, in notation or in your own words.")
    return sentences(reply, exercise.lesson.writing if exercise.lesson else None)


def _other_commands(exercise: Exercise) -> Message:
    """Returns the small print that lists what a solver can reply instead of a turn."""
    if exercise.lesson and exercise.number < exercise.how_many:
        return msg(
            'You can also reply "hint", "moves" for the legal turns, or "learn {number}" to skip ahead.',
            number=exercise.number + 1,
        )
    if exercise.lesson:
        return msg('You can also reply "hint", or "moves" for the legal turns.')
    return msg(
        'You can also reply "hint", "moves" for the legal turns, "resign" for the solution, '
        'or "puzzle {game}" for another.',
        game=exercise.variant,
    )
