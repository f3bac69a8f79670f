"""Only what the writer typed is read, and all of that."""

import textwrap
from datetime import date

import pytest
from babel.dates import format_date

from pbem.mail.parse import quotes
from pbem.mail.parse.headings import Correspondents
from tests.mail.parse.mails import (
    BEGIN,
    END,
    OURS,
    OURS_HTML,
    OUTLOOK,
    QUOTED,
    html,
    multipart,
    parse,
    part,
    readings,
)

SIGNATURES = [
    "Sent from my Galaxy",
    "Sent from my Verizon, Samsung Galaxy smartphone",
    "Sent via the Samsung Galaxy S21 5G, an AT&T 5G smartphone",
    "Sent from my Android device with K-9 Mail. Please excuse my brevity.",
    "Sent from Yahoo Mail for iPhone",
    "Get Outlook for iOS<https://aka.ms/o0ukef>",
    "Von meinem/meiner Galaxy gesendet",
    "Envoyé depuis mon appareil Galaxy",
    "Enviado desde mi Galaxy",
    "Enviado do meu iPhone",
    "Inviato dal mio Galaxy",
    "Verzonden vanaf mijn Galaxy",
    "Skickat från min Galaxy",
    "Wysłane z iPhone'a",
    "Отправлено с устройства Galaxy",
    "Galaxyから送信",
    "iPhoneから送信",
    "Android 版 Yahoo!メールから送信",
    "Outlook for iOS を入手",
    "发自我的iPhone",
    "내 Galaxy에서 보냄",
    "Galaxy'mden gönderildi",
]
HEADINGS = [
    OUTLOOK,
    "Von: pbem <play@example.org>\nGesendet: Montag, 2. März 2026 09:15\nAn: Ada\nBetreff: Game 1\n",
    "On Mon, Mar 2, 2026 at 9:15 AM pbem <play@example.org> wrote:\n",
    "On Mon, Mar 2, 2026 at 9:15 AM pbem <\nplay+a1b2@example.org> wrote:\n\n",
    "pbem <play@example.org> schrieb am Mo., 2.\nMärz 2026 um 09:15 Uhr:\n",
    "Le 2 mars 2026 à 09:15, pbem <play@example.org> a écrit :\n",
    "2026年3月2日(月) 9:15 pbem <play@example.org>:\n",
    "2026/03/02 9:15、pbem <play@example.org>のメール:\n",
    "pbem さんは 2026/03/02 9:15 に書きました：\n",
    "-----元のメッセージ-----\n差出人: pbem\n送信日時: 2026年3月2日 9:15\n",
    "差出人：pbem\n宛先：Ada\n件名：Game 1\n\n",
    "*From:* pbem\n*Sent:* Monday\n\n",
    f"{'_' * 32}\nSaatja: pbem <play@example.org>\nSaadetud: 02.03.2026 9:15\nTeema: Game 1\n\n",
    "-------- Original message --------From: pbem <play@example.org> Date: 3/2/26 ",
]
WARNINGS = [
    "CAUTION: This email originated from outside of the organization. Do not click links.",
    "[You don't often get email from ada@example.com. Learn why this is important at https://aka.ms/x ]",
    "You don't often get email from ada@example.com. Learn why this is important",
    "STOP!\nThis came from outside the company.",
    "*** EXTERNAL EMAIL ***\nSTOP! Think before you click.",
    "WARNING: This message was sent from outside\nthe company. Do not click links or open\nattachments.",
    "ACHTUNG: Diese E-Mail stammt von einem externen Absender.",
    "【注意】このメールは社外から送信されています。",
]
DISCLAIMERS = [
    "This message was checked for viruses.",
    "This email has been checked for viruses by Avast antivirus software.\nwww.avast.com",
    "CONFIDENTIALITY NOTICE\nThis e-mail and any attachments are confidential.",
    "The information contained in this message may be privileged.",
    "本メールには機密情報が含まれています。",
]
SECOND_THOUGHTS = [
    "No wait, do not play that, because I have only just seen what it would do to the rest of my board.",
    "no",
    "Wait",
    "PS: no",
    "Subject: do not play that",
    "--- no wait ---",
    "[image: no wait]",
    "Sent from my Mistake Do Not Play",
    "This message is a mistake and is confidential.",
    "On 5 March 2026 I take back what I wrote:",
    "Lieber doch nicht",
    "やっぱりやめます",
]


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize("glue", ["", " ", "\n", "\n\n"])
def test_an_apps_signature(signature, glue):
    text = f"Ud1-d3{glue}{signature}{glue}-------- Original message --------From: pbem "
    assert readings(text + OURS) == ["Ud1-d3"]
    assert readings(html(text.replace("\n", "<br>") + OURS_HTML)) == ["Ud1-d3"]


def test_line_breaks_that_the_plain_part_lost_come_from_the_html():
    quote = "Sent from my Galaxy\n-------- Original message --------From: pbem "
    page = html(f"<div>Ud1-d3</div><div>draw</div><div>{quote}</div>{OURS_HTML}")
    assert readings(multipart("alternative", part(f"Ud1-d3draw{quote}{OURS}"), page)) == ["Ud1-d3\ndraw"]


@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize("heading", HEADINGS)
def test_a_heading_belongs_to_the_quote(heading, is_marked):
    for quote in (QUOTED, QUOTED.replace(">", "＞"), OURS, f"{WARNINGS[3]}\n\n{OURS}"):
        assert readings(f"Ud1-d3\n{heading}\n{quote}", is_marked) == ["Ud1-d3"]


@pytest.mark.parametrize("heading", HEADINGS)
def test_a_turn_below_a_heading_whose_quote_was_deleted(heading):
    assert readings(f"{heading}\nUd1-d3") == readings(f"Ud1-d3\n{heading}") == ["Ud1-d3"]


@pytest.mark.parametrize("language", ["de", "es", "fi", "fr", "it", "ja", "ko", "nl", "pl", "ru", "sv", "zh"])
def test_every_date_of_a_language_is_a_headings(language):
    for month in range(1, 13):
        for form in ("full", "medium"):
            day = format_date(date(2026, month, month), form, language)
            assert readings(f"Ud1-d3\n{day} 09:15 pbem <play@example.org>:\n{QUOTED}") == ["Ud1-d3"]


def test_a_heading_may_name_the_server_as_its_operator_or_an_address_book_does():
    text = "Ud1-d3\nOn Mon, Mar 2, 2026 at 9:15 AM the chess and go club <play@example.org> wrote:\n" + QUOTED
    assert readings(text) == ["Ud1-d3\n\nFrom: chess and go club"]  # with no date, so it can be learnt
    known = Correspondents("the chess and go club", "play@example.org")
    assert quotes.typed_lines(text, is_marked=True, known=known) == ["Ud1-d3"]
    assert readings(text.replace("the chess and go club", "Chess Club")) == ["Ud1-d3"]


@pytest.mark.parametrize("thought", SECOND_THOUGHTS)
@pytest.mark.parametrize("is_marked", [True, False])
def test_a_typed_line_is_kept_wherever_it_stands(thought, is_marked):
    mails = [f"{heading.strip()}\n{QUOTED}" for heading in HEADINGS]
    mails += [f"{stamp}\n{OUTLOOK}{OURS}{stamp}" for stamp in (SIGNATURES[0], *WARNINGS, *DISCLAIMERS)]
    for mail in mails:
        lines = mail.replace(OURS, "OURS\n").splitlines()
        for at in range(len(lines) + 1):
            if at and len(lines[at - 1]) > 50 and lines[at - 1].startswith(">"):
                continue  # the quote's longest line, which an app may have wrapped
            text = "\n".join(["Ud1-d3", *lines[:at], thought, *lines[at:]]).replace("OURS", OURS)
            assert readings(text, is_marked) != ["Ud1-d3"], text


@pytest.mark.parametrize("thought", ["no wait", "Stop that", "d1-d2", "やめます"])
def test_typed_words_cannot_hide_on_the_line_of_a_heading_or_a_stamp(thought):
    for block in (*HEADINGS, *SIGNATURES, *WARNINGS, *DISCLAIMERS):
        for line in filter(None, block.splitlines()):
            for changed in (f"{thought} {line}", f"{line} {thought}"):
                text = f"Ud1-d3\n{block.replace(line, changed)}\n{QUOTED}"
                assert thought in readings(text)[0], text


@pytest.mark.parametrize("heading", [HEADINGS[2], HEADINGS[6], "-----Original Message-----\n", OUTLOOK])
def test_a_heading_that_is_glued_on(heading):
    assert readings(f"Ud1-d3{heading}{OURS}") == ["Ud1-d3"]


@pytest.mark.parametrize("warning", WARNINGS)
def test_a_warning_is_not_the_writers(warning):
    typed = "Would this be allowed?\nUd1-d3"
    for text in (f"{warning}\n{typed}", f"{typed}\n\n{warning}\n\n{OURS}", f"{typed}\n{OURS}\n{warning}"):
        assert readings(text) == [typed]
    assert readings(f"{warning}\nyes") == ["yes"]
    assert readings(f"{warning}\n\n{OURS}") == [""]


@pytest.mark.parametrize("disclaimer", DISCLAIMERS)
@pytest.mark.parametrize("typed", ["Ud1-d3", "STOP"])
def test_a_disclaimer_is_not_the_writers(disclaimer, typed):
    for text in (f"{typed}\n\n{disclaimer}\n\n{QUOTED}", f"{typed}\n\n{QUOTED}\n{disclaimer}"):
        assert readings(text) == [typed]


def test_unlisted_footers_count_as_typed():
    footer = "Acme takes no blame for this. " * 3 + "Really."
    assert readings(f"Ud1-d3\n{OUTLOOK}{OURS}\n{footer}") == [f"Ud1-d3\n\n{footer}"]


def test_a_gateways_preview_and_tag():
    banner = "ZjQcmQRYFpfptBannerStart\nThis Message Is From an External Sender\nZjQcmQRYFpfptBannerEnd\n"
    assert readings(f"Ud1-d3 Good luck\n{banner}Ud1-d3\nGood luck") == ["Ud1-d3\nGood luck"]
    assert readings(f"No wait\n{banner}Ud1-d3") == ["No wait\n\nUd1-d3"]
    assert readings("[EXTERNAL] Ud1-d3") == ["Ud1-d3"]


@pytest.mark.parametrize(
    "typed",
    [
        "Ｕｄ１ーｄ３\nname ルーシー",
        "STOP!",
        "Stop!\nThat move came from outside my plans.",
        "Ud1-d3\nThis message is not intended as my move.",
        "Ud1-d3\nThis email is confidential, but I mean Ud1-d2",
        "Ud1-d3\nSent from my phone by mistake, ignore it",
        "Ud1-d3\nOn 5 January 2026 I go away",
        "Ud1-d3\nWARNING\nthat was a joke",
        "From: d1\nTo: d3",
        "Earlier I wrote:\nUd1-d3",
        "My move at 12:30 on 2 March 2026:\nUd1-d3",
        "--- my move ---\nUd1-d3",
        "say Here is what my friend wrote:",
        "challenge bo@example.net evoq",
        "Ud1-d3\nスマホから失礼します",
    ],
)
def test_typed_words_that_resemble_an_apps_are_kept(typed):
    for quote in ("", OURS, HEADINGS[2] + QUOTED, OUTLOOK + OURS):
        assert readings(f"{typed}\n{quote}") == [typed]


def test_words_beside_the_quote_are_kept():
    assert readings(f"{HEADINGS[2]}Ud1-d3\n{QUOTED}") == ["Ud1-d3"]
    assert readings(f"Ud1-d3\n{OUTLOOK}{OURS}No, wait") == ["Ud1-d3\n\nNo, wait"]
    assert readings("Ud1-d3\n-----\nNo, wait") == ["Ud1-d3\n\nNo, wait"]


def test_words_below_a_quote_whose_end_was_deleted_are_kept():
    start = "".join(QUOTED.splitlines(keepends=True)[:3])
    assert readings(f"{HEADINGS[2]}{start}\nUd1-d3") == ["Ud1-d3"]


@pytest.mark.parametrize("width", [32, 40, 50])
def test_the_overflow_of_a_wrapped_quote_is_not_typed(width):
    wrapped = "\n".join(textwrap.fill(line, width) for line in QUOTED.splitlines())
    assert readings(f"Ud1-d3\n{wrapped}") == readings(f"Ud1-d3\n{textwrap.fill(QUOTED, width)}") == ["Ud1-d3"]


def test_someone_elses_mail_without_marks_is_not_read():
    other = "From: Bo <bo@example.net>\nSent: 2 March 2026\n\nresign"
    assert readings(f"Ud1-d3\n{other}", is_marked=False) == ["Ud1-d3"]
    assert readings(f"Ud1-d3\n----- Forwarded message -----\n{other}") == ["Ud1-d3"]
    assert readings("Ud1-d3\nBegin forwarded message:\n> resign\n\nNo, wait") == ["Ud1-d3\n\nNo, wait"]


def test_only_copies_of_ones_own_earlier_mail_are_dropped():
    lines = ["C@e3", "", "No, wait", "", "*resign*", "C@e3"]
    assert quotes.without_copies(lines, "resign\nC@e3\n") == ["C@e3", "", "No, wait"]


@pytest.mark.parametrize(
    ("plain", "expected"),
    [
        ("", ["Ud1-d3"]),
        ("This message is in HTML format.", ["Ud1-d3"]),
        (QUOTED, ["Ud1-d3"]),
        ("See the other part", ["See the other part", "Ud1-d3"]),
        (f"Ud1-d3\n{QUOTED}", ["Ud1-d3"]),
    ],
)
def test_the_html_is_read_after_the_plain_part(plain, expected):
    assert readings(multipart("alternative", part(plain), html(f"Ud1-d3{OURS_HTML}"))) == expected


@pytest.mark.parametrize("quote", ["> I would\n> *resign*", "-- \nI would resign"])
def test_the_html_does_not_expose_what_the_plain_part_quotes(quote):
    page = html("<p>Hmm</p><div style='border-left: solid'>I would<br>resign</div>")
    assert readings(multipart("alternative", part(f"Hmm\n{quote}"), page)) == ["Hmm"]


def test_unseen_html_is_not_read():
    page = "<div style='display:none'><div>a</div>resign</div><!-- <p>stop --><a title='a>b'>Ud1&#45;d3</a>"
    assert readings(html(page)) == ["Ud1-d3"]


@pytest.mark.parametrize("prefix", ["", "> ", ">> ", "＞"])
@pytest.mark.parametrize("width", [30, 72, 2000])
def test_our_mail_is_restored_from_its_quote(prefix, width):
    turns = " ".join(f"{number}. Ud1-d3 Uf8-f6" for number in range(1, 20))
    rows = ["It is your turn.", "", "== Game 1 ==", "White: Ada", f"Turns so far: {turns}", "", "Good luck."]
    lines = [line for row in [BEGIN, *rows, END] for line in textwrap.wrap(row, width) or [""]]
    assert parse("Hi\n" + "".join(f"{prefix}{line}\n" for line in lines)).quoted_text == "\n".join(rows)


def test_a_key_and_a_quote_that_only_the_html_has_are_found():
    mail = parse(multipart("alternative", part("A stub"), html(f"<blockquote>{OURS_HTML}</blockquote>")))
    assert "A stub" in mail.text and "Reference: KEY" in mail.text
    assert mail.quoted_text.endswith("Reference: KEY")
    assert parse("Hi").quoted_text == ""
