"""Has the server ask about a mail, whatever its words, and finds the parts of the question."""

import re
from dataclasses import replace
from html import unescape
from unittest.mock import patch

from pbem.mail.pipeline import reading


def asked_about(club, mail, *texts, **meant):
    """The question that follows if a reply's readings are the commands of each text."""
    understand = reading.understand

    def in_doubt(lines, subject, situation, *more, **named):
        meanings = [understand(text.splitlines(), subject, situation, *more, **named) for text in texts]
        readings = [each.commands or each.readings[0] for each in meanings]
        return replace(
            meanings[0], commands=[], readings=readings, **{"would_act_after_ask_off": False} | meant
        )

    with patch.object(reading, "understand", in_doubt):
        (question,) = club.reply(mail, texts[0])
    assert question.kind == "confirm", question
    return question


def plain_words(question):
    """What each choice is said to do."""
    return [unescape(each) for each in re.findall(r'class="forecast"[^>]*>([^<]*)', question.html)]


def buttons(question):
    """Where each choice's button leads."""
    found = re.findall(r'class="forecast".*?href="([^"]*)"', question.html, re.DOTALL)
    return [unescape(each).removeprefix("https://example.org") for each in found]
