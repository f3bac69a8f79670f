"""Each kind of mail, as a club sends it. `python -m tests.mail.every_kind FOLDER` takes pictures."""

import base64
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pbem.features.reviews.actions import Reviewer
from tests.support.asking import asked_about
from tests.support.club import Club
from tests.support.mailapp import ADA, BO, CY, write

MIDDLE_GAME = "5/2e3/3c3/2E5/3U1g3/2P5/1S5/6/5 w CCDud Ucs Sp 14"
# A title such as "The rules of EVOQ!" is also a fair way to ask for that mail again.
ASKING_AGAIN = {"rules", "help", "tournaments", "standings"}


def every_kind(club):
    """By a name for each."""
    kinds = {}

    def keep(name, mails, kind=None):
        kinds[name] = next(mail for mail in mails if kind in (None, mail.kind))
        return mails

    keep("welcome", club.deliver(write(CY, "evoq?!")))
    keep("help", club.deliver(write(CY, "help")))
    keep("rules", club.deliver(write(CY, "rules evoq")))
    (confirm,) = keep("confirm", club.deliver(write(ADA, "challenge bo@example.net evoq white")))
    _, invitation = keep("invitation", club.reply(confirm, "yes"), "invite")
    first, _ = keep("first turn", club.reply(invitation, "accept"), "turn")
    keep("refusal", club.reply(first, "C@e5"))
    keep("doubt", club.reply(first, "Ud1-d3?"))
    keep("choices", [asked_about(club, first, "Ud1-d3\ndraw", "C@e3", "resign")])
    chatty = {"unexplained": "Spent all weekend in the garden", "would_act_after_ask_off": True}
    keep("other words", [asked_about(club, first, "Ud1-d3", **chatty)])
    keep("receipt", mails := club.reply(first, "C@e3"), "receipt")
    ada, _ = club.play(mails, "C@e7", "Ud1-d2", "Sd8-d7", "Ud2-d3", "Sd7-d6")
    _, bo = keep("turn", club.reply(ada, "Ud3-c3\ndraw\nsay Good luck!"), "turn")
    keep("words", club.reply(bo, "say Thank you, and to you."), "receipt")
    keep("moves", club.reply(bo, "moves"))
    keep("middle game", club.start(f"evoq white from {MIDDLE_GAME}"), "turn")
    vocare, _ = club.start("vocare white from 1ssssss1/8/8/8/8/8/8/1SSSSSS1 w a3:2,b3 g6 9")
    keep("vocare", [vocare])
    keep("games", club.command(ADA, "games"), "info")
    keep("reminders", [mail for mail in club.after(days=4, hours=1) if mail.to in ADA], "reminder")
    club.command(ADA, "digest on")
    (digest,) = keep("digest", club.after(days=1), "digest")
    keep("receipts", club.reply(digest, "game 2: Ed3-d2\ngame 3: Sb1-b2"), "receipt")
    keep("finished", club.reply(bo, "resign", From=BO), "finished")
    keep("lesson", club.reply(kinds["finished"], "learn evoq"), "puzzle")
    club.command(ADA, "digest off")
    keep("rematch", club.reply(kinds["finished"], "rematch"), "invite")
    (made,) = keep(
        "tournament", club.command(BO, "tournament new round-robin evoq players 2 named Spring Cup")
    )
    keep("entry", club.reply(made, "tournament invite 1 cy@example.org"), "invite")
    club.reply(made, "join")
    keep("tournament start", club.reply(kinds["entry"], "accept"), "info")
    keep("standings", club.reply(made, "standings"))
    lost = club.play(club.start(), "C@e1", "Sd8xe1=G", "Sf1xe1", "U@f7", "C@f2", "C@d7", "Boost,Se1xe8")
    reviewer = Reviewer(club.database, club.clock, lambda task: task.run())
    while reviewer.run_next():
        pass
    keep("review", club.reply(lost[-1], "review"))
    return kinds


def as_page(mail):
    """Its HTML, with the pictures in it."""
    html = mail.html
    for part in mail.message.walk():
        if part.get_content_type() == "image/png":
            data = base64.b64encode(part.get_content()).decode()
            html = html.replace(f'cid:{part["Content-ID"].strip("<>")}"', f'data:image/png;base64,{data}"')
    return html


def _take_pictures(folder, language):
    from playwright.sync_api import sync_playwright

    with TemporaryDirectory() as data, sync_playwright() as playwright:
        mails = every_kind(Club(Path(data), PBEM_LANGUAGE=language))
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        page.set_viewport_size({"width": 360, "height": 640})
        for name, mail in mails.items():
            page.set_content(as_page(mail))
            (folder / f"{language}-{name}.txt").write_text(mail.text, encoding="utf-8")
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=folder / f"{language}-{scheme}-{name}.png", full_page=True)


if __name__ == "__main__":
    for code in sys.argv[2:] or ["en", "ja"]:
        _take_pictures(Path(sys.argv[1]), code)
