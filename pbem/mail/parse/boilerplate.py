"""Takes out what the writer did not type: an app's signature, a gateway's warning, a company's disclaimer.

Dropping a typed "do not play that" would be worse than keeping a footer. So a notice must start a line with
a known phrase, and a line that names a tile is kept.
"""

import re

from pbem.mail.parse.phrases import any_of

_LONGEST_SIGNATURE = 160
_LONGEST_SEARCHED = 400
_NARROWEST_WRAP, _WIDEST_WRAP = 55, 80
_LONGEST_REMARK = 80  # below the end of a mail, a longer paragraph is part of a footer
_MOST_CARD_LINES = 15

_LINK = re.compile(r"[<(\[]?(?:https?://|mailto:|www\.)\S*")
_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]++@[\w-]++\.[\w.-]*\w")
# In capitals it takes two tiles, or a turn's sign before one, since postcodes and phones have such names.
_TILE = re.compile(
    r"[0-9０-９](?:(?<=[a-zａ-ｚＡ-Ｚ].)(?<![a-wyz]{3}.)[0-9]?(?![0-9])"
    r"|(?<=[-@xX][A-Z].)|(?<=[A-Z].)[0-9]? ?(?:[-xX]|to|TO)? ?[A-Z][0-9])"
)

_DEVICE = re.compile(any_of("devices"), re.IGNORECASE)
_SENT_FROM, _SENT_LAST = any_of("sent_from"), any_of("sent_last")
_SIGNATURE_WORD = rf"(?:{any_of('devices', 'signature_fillers')}|ios|[a-z]?\d{{1,4}}[a-z]?)"
_SIGNATURE_WORDS = rf"(?:[\s,.!®™()\[\]-]*+(?>{_SIGNATURE_WORD}(?![a-z]))){{0,14}}+[\s,.!®™()\[\]-]*+"
_APP_SIGNATURE = re.compile(
    rf"[(<\[*]*(?:{_SENT_FROM}{_SIGNATURE_WORDS}{_SENT_LAST}?"
    rf"|{any_of('leading_devices')}{_SIGNATURE_WORDS}{_SENT_LAST})[\s.。)>\]*]*",
    re.IGNORECASE,
)
_ANY_MODEL = re.compile(r"Sent from my(?: (?:[A-Z][a-z]+|[A-Z\d]+|s\d+|device|(?:smart)?phone)){1,5}\.?")
_SIGNATURE_START = re.compile(any_of("sent_from", "leading_devices"))

_DECORATION = r"[\s*#=_|:：!！.,\[\]()<>【】※⚠\ufe0f–—-]"
_LABEL = rf"(?:{any_of('labels')}(?![a-z])|(?-i:STOP|Stop(?=!)))"
_LABELS = rf"{_DECORATION}{{0,40}}+(?:{_LABEL}{_DECORATION}{{0,40}}+){{0,4}}?"
_ONLY_LABELS = re.compile(rf"{_DECORATION}*+(?:{_LABEL}{_DECORATION}*+){{1,6}}", re.IGNORECASE)
_WARNING = re.compile(_LABELS + any_of("warnings"), re.IGNORECASE)
_NOTICE = re.compile(_LABELS + any_of("warnings", "disclaimers"), re.IGNORECASE)
_TAG = re.compile(rf"[\[【] ?{any_of('external_tags')} ?[\]】]:?\s*", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?)\]>*。]$|important$")
_RULE = re.compile(r"[-_=*~+#/━─―—＝＊－＿〜～☆★◆◇■□●○・ ]{4,}")
_CONTACT_DETAILS = re.compile(any_of("contact_details", "business_signs"), re.IGNORECASE)
_PICTURE = re.compile(r"\[(?:cid:|image: )[^\]]*\]|<[\w -]+\.(?:png|jpe?g|gif|heic)>", re.IGNORECASE)
_END_OF_BANNER = "ZjQcmQRYFpfptBannerEnd"  # Proofpoint's, below a copy of the mail's first words


def names_a_tile(text: str) -> bool:
    """Whether a text has the name of a board's tile, such as `e3`, outside its links and addresses."""
    if not _TILE.search(text):
        return False
    return _TILE.search(_ADDRESS.sub("", _LINK.sub("", text))) is not None


def is_warning(line: str) -> bool:
    """Whether a line starts a gateway's warning about mail from outside."""
    return _WARNING.match(line[:_LONGEST_SEARCHED]) is not None


def signature_at(line: str) -> int:
    """Returns the index of an app's signature that follows the writer's words on the same line, or 0."""
    found = _SIGNATURE_START.search(line, max(0, len(line) - _LONGEST_SIGNATURE))
    if found and not _is_app_signature(line[found.start() :]):  # the words may name a phone themselves
        found = _SIGNATURE_START.search(line, found.end())
        found = found if found and _is_app_signature(line[found.start() :]) else None
    return found.start() if found and line[: found.start()].strip("(<[*") else 0


def without_boilerplate(lines: list[str], follows_typing: bool, in_footer: bool) -> list[str]:
    """Returns lines with an empty one in place of each signature, warning or disclaimer.

    follows_typing: the writer has typed something above
    in_footer: these lines are where gateways add their footers
    """
    if _END_OF_BANNER in lines and not follows_typing:
        lines = lines[lines.index(_END_OF_BANNER) + 1 :]
    kept: list[str] = []
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if not line or _is_app_signature(line) or _PICTURE.fullmatch(line):
            line = ""
        elif _RULE.fullmatch(line):
            line, end = "", _end_of_card(lines, end) if follows_typing else end
        elif _is_notice(lines, index):
            line, end = "", _end_of_notice(lines, index, is_below=follows_typing)
            in_footer |= follows_typing
        elif in_footer and not (kept and kept[-1]) and (footer_end := _end_of_footer(lines, index)):
            line, end = "", footer_end
        elif tag := _TAG.match(line):
            line = line[tag.end() :]
        kept.append(line)
        follows_typing |= bool(line)
        index = end
    return kept


def _is_app_signature(line: str) -> bool:
    if len(line) > _LONGEST_SIGNATURE or not _SIGNATURE_START.match(line.lstrip("(<[*")):
        return False
    if _ANY_MODEL.fullmatch(line):
        return True
    return bool(_APP_SIGNATURE.fullmatch(_LINK.sub("", line)) and _DEVICE.search(line))


def _is_notice(lines: list[str], index: int) -> bool:
    """Whether a gateway's warning or a disclaimer starts on the line at `index`."""
    line = lines[index][:_LONGEST_SEARCHED]
    below = [each[:_LONGEST_SEARCHED] for each in lines[index + 1 : index + 3]]
    if _ONLY_LABELS.fullmatch(line):
        if "stop" not in line.lower():
            return any(map(_NOTICE.match, [line, *below]))
        # A player may mean "stop". It is a banner's if a warning is beside it, or soon follows "stop!".
        beside = [*lines[max(0, index - 1) : index], *below[:1]]
        return any(map(_WARNING.match, beside + below if "!" in line else beside))
    if below and _is_wrapped(line):
        line = f"{line} {below[0]}"
    return bool(_NOTICE.match(line)) and not names_a_tile(lines[index][:_LONGEST_SEARCHED])


def _is_wrapped(line: str) -> bool:
    """Whether a line seems to have been wrapped in the middle of a sentence."""
    return _NARROWEST_WRAP <= len(line) <= _WIDEST_WRAP and not _SENTENCE_END.search(line)


def _end_of_notice(lines: list[str], index: int, is_below: bool) -> int:
    """Returns the index of the line after the warning or disclaimer that starts at `index`.

    Below the writer's words it fills its paragraph. Above them, they may follow it at once.
    """
    end = index + 1
    while end < len(lines) and (line := lines[end]) and not names_a_tile(line[:_LONGEST_SEARCHED]):
        ends_sentence = line[0].islower() and (len(line) >= _NARROWEST_WRAP or line.endswith((".", "]")))
        if not (is_below or _LINK.match(line) or (_is_wrapped(lines[end - 1]) and ends_sentence)):
            break
        end += 1
    return end


def _end_of_footer(lines: list[str], index: int) -> int | None:
    """Returns the end of the paragraph at `index` if it reads like a footer, and otherwise None.

    In any wording, a footer is long or shouts, and names no tile.
    """
    end = next((at for at in range(index, len(lines)) if not lines[at]), len(lines))
    text = " ".join(lines[index:end])
    is_footer = len(text) > _LONGEST_REMARK or _ONLY_LABELS.fullmatch(lines[index])
    return end if is_footer and not text.lower().startswith("say ") and not names_a_tile(text) else None


def _end_of_card(lines: list[str], index: int) -> int:
    """Returns the index after the contact details that start at `index`, or `index` if there are none.

    A name and such details under a ruled line are the usual form of a Japanese signature.
    """
    end, last = index, min(len(lines), index + _MOST_CARD_LINES)
    while end < last and lines[end] and not _RULE.fullmatch(lines[end]):
        end += 1
    card = [line[:_LONGEST_REMARK] for line in lines[index:end]]
    return end if any(map(_CONTACT_DETAILS.search, card)) and not any(map(names_a_tile, card)) else index
