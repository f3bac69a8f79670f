"""The page behind a question's button: it shows what one choice would do, and a press confirms it.

The press goes into the inbox as the reply that it stands for. So it does just what that reply would, and
waits behind the game's earlier mail.
"""

from typing import Any

from flask import abort, request

from notation import Side
from notation.messages import msg
from pbem.db import Connection
from pbem.languages import Reader
from pbem.play.accounts import mailboxes, zones
from pbem.play.actions import links
from pbem.play.actions.links import Holder
from pbem.play.games.games import StoredGame
from pbem.play.notices import question_words, requests
from pbem.play.notices.notices import Question
from pbem.web import mail_links, replies
from pbem.web.context import site
from pbem.web.language import visitor_language
from pbem.web.parameters import load_game, number_parameter
from pbem.web.templating import render

blueprint = mail_links.blueprint("question", __name__)


@blueprint.get("/games/<int:number>/answer")
def show(number: int) -> str:
    """Shows a choice to the reader of its mail, and nothing of it to anyone else."""
    with site().database.read() as db:
        game, _ = load_game(db, number)
        holder = mail_links.reader(db, number)
        values = _page_values(db, game, holder, _standing_question(db, game, holder))
    return render(
        "question.html", is_sent="confirmed" in request.args, has_key=mail_links.has_key(), **values
    )


@blueprint.post("/games/<int:number>/answer")
def confirm(number: int) -> tuple[str, int]:
    """Answers the question of the mail that the form's token is from."""
    with mail_links.transaction() as db:
        game, _ = load_game(db, number)
        holder = links.holder_of_token(db, request.form.get("token", ""), number)
        question = _standing_question(db, game, holder)
        if holder and question:
            is_always = question.offers_always and "always" in request.form
            replies.hand_in(
                db,
                holder.key,
                "always" if is_always else question_words.answer_for(question, _choice(question)),
            )
        values = _page_values(db, game, holder, question)
    status = 200 if question else 409 if holder else 403
    return render("question.html", is_sent=question is not None, has_key=True, **values), status


def _standing_question(db: Connection, game: StoredGame, holder: Holder | None) -> Question | None:
    """Returns the question that a link's mail put, if a link may answer it and it is still open."""
    if holder is None or holder.key.scope.request_id is None:
        return None
    asked = requests.get(db, holder.key.scope.request_id)
    question = requests.question_of(asked) if requests.stands(db, asked, game, site().clock()) else None
    return question if question and question.takes_a_link else None


def _choice(question: Question) -> int:
    """Returns the number of the option that the URL names, or aborts with 400."""
    number = number_parameter("choice") or 0
    if not 1 <= number <= len(question.options):
        abort(400, msg("This page is not the one that your mail links to. Open that link again."))
    return number


def _page_values(
    db: Connection, game: StoredGame, holder: Holder | None, question: Question | None
) -> dict[str, Any]:
    """Returns the values for question.html."""
    seat = game.seat_of(holder.player) if holder else None
    values = {"game": game, "holder": holder, "seat": seat, "question": question, **mail_links.FOR_SCRIPT}
    if not (holder and question):
        return values | {"picture": game.position.picture(seat or Side.WHITE)}
    number = _choice(question)
    option = question.options[number - 1]
    turn, position = game.position.step(option.turn) if option.turn else (None, game.position)
    reader = Reader(visitor_language(), zones.load(mailboxes.get(db, holder.key.address).zone))
    return values | {
        "number": number,
        "option": option,
        "words": question_words.in_plain_words(question, number).say(reader),
        "given_up": question_words.ALWAYS_GIVES_UP,
        "picture": position.picture(seat or Side.WHITE, turn),
        "mail": mail_links.reply(question_words.answer_for(question, number), game),
    }
