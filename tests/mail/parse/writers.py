"""Plays the start of a game through one mail app, which puts the same words around all that is typed."""

AT_ONCE = "played at once"
AFTER_A_YES = "played after a yes, and the next turn at once"
ONLY_AFTER_A_YES = "played after a yes, but not the next turn at once"


def outcome(club, app):
    """Says how Ada's first two turns fare. `app(ours, typed)` returns the bytes of her reply to a mail."""

    def send(ours, typed):
        return club.deliver(app(ours, typed), recipient=ours.headers["Reply-To"])

    def has_played(*turns):
        return club.turns() == list(turns) and club.game().is_running

    mails = send(club.start()[0], "Ud1-d3")
    if has_played("Ud1-d3"):
        return AT_ONCE
    if not has_played() or len(mails) != 1:
        return "not asked about"
    mails = send(mails[0], "yes")
    if not has_played("Ud1-d3"):
        return "not played after a yes"
    send(club.play(mails, "C@e7")[0], "Sf1-f2")
    return AFTER_A_YES if has_played("Ud1-d3", "C@e7", "Sf1-f2") else ONLY_AFTER_A_YES
