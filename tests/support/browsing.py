"""What a browser without JavaScript does with a page."""

import re
from html import unescape


def _plain(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def text_of(page):
    return _plain(page.text.partition("<main")[2])


def links(page):
    """Each link's address, by its label or else its text."""
    found = {}
    for attributes, inside in re.findall(r"<a ([^>]*)>(.*?)</a>", page.text, re.DOTALL):
        given = {name: unescape(value) for name, value in re.findall(r'([\w-]+)="([^"]*)"', attributes)}
        found.setdefault(given.get("aria-label") or _plain(inside), given.get("href"))
    return found


def follow(site, page, *labels):
    for label in labels:
        link = links(page)[label]
        page = site.get(page.request.path + link if link.startswith("?") else link, follow_redirects=True)
        assert page.status_code == 200, text_of(page)
    return page


def listed(page):
    """The numbers of the games that a page links to."""
    return [int(number) for number in re.findall(r'href="/games/(\d+)(?:\?ply=\d+[^"]*)?"', page.text)]


def composer_link(mails):
    """The path, query and fragment of the link in the mail of the player to move."""
    (mail,) = (mail for mail in mails if mail.kind == "turn")
    return re.search(r"https://example.org(/games/\S+/move\S+)", mail.text)[1]
