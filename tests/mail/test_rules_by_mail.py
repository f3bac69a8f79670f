"""A question about the rules gets the section that it names. The questions are model-written and labelled."""

import pytest

import notation
from pbem import languages, rulebook
from pbem.mail.commands.general import RULES, rules_about

QUESTIONS = """
vocare merge    How do I make a knight?
evoq fuse       how does fusion work
evoq fuse       合体のやり方は？
vocare merge    合体のやり方は？
evoq fuse       How can I get a dragon?
evoq pieces     How far can a siren go?
evoq gates      What are the blue hexes for?
evoq attack     Why can't my unicorn capture that cerberus?
evoq evoke      How do I bring in more pieces?
evoq sorcery    How do I use my captives for magic?
evoq delay      What does Delay do?
evoq goal       How do you win this thing?
evoq turn       Can I jump over my own elf?
evoq pass       Am I allowed to pass?
evoq repetition What is a revert?
evoq captives   What happens when my pits are full?
evoq notation   How do I write a move?
evoq pieces     What is a Pegasus?
vocare cities   What counts as a city?
vocare cities   how do i build a city
vocare build    Where can I build walls?
vocare breach   How do I knock down a wall?
vocare summon   How do I get more soldiers?
vocare units    How many actions does a judge have?
vocare board    Do diagonals count?
vocare attack   Can a soldier kill a sovereign?
vocare move     Can I stand on my own wall?
vocare goal     When is the game over?
vocare remove   Can I remove my wall?
evoq fuse       ドラゴンはどうやって作るの？
evoq gates      転送ゲートって何ですか
evoq sorcery    補助魔法の使い方を教えてください
evoq pieces     ユニコーンは何マス動けますか？
evoq goal       どうすれば勝ちですか？
evoq boost      ブーストの効果は？
evoq evoke      召喚はどこにできますか
vocare merge    ナイトの作り方は？
vocare cities   都市とは？
vocare breach   敵の壁は壊せますか？
vocare move     壁の上に乗れますか
vocare notation 指し手の書き方は？
"""


@pytest.mark.parametrize("row", QUESTIONS.strip().splitlines())
def test_a_question_gets_the_section_that_it_names(row):
    game, section, question = row.split(maxsplit=2)
    assert str(rules_about(question, [game])) == f"rules {game} {section}"


@pytest.mark.parametrize(
    "question",
    [
        "How does it work?",
        "Is it my move?",
        "Whose turn is it?",
        "How was your weekend?",
        "How much is left on my clock?",
        "Did you see my passport?",
        "Do you want a draw?",
        "お元気ですか？",
        "私の番ですか？",
    ],
)
def test_other_questions_name_no_section(question):
    assert rules_about(question, list(notation.GAMES)) is None


def test_the_game_is_the_one_that_is_named_or_that_fits():
    assert str(rules_about("How do I win at Vocare?", ["evoq"])) == "rules vocare goal"
    assert str(rules_about("How do I make a knight?", ["evoq", "vocare"])) == "rules vocare merge"


@pytest.mark.parametrize("word", ["fuse", "Fusion", "合体"])
def test_the_verb_takes_one_word_for_a_section(word):
    assert str(RULES.read(f"EVOQ! {word}")) == "rules evoq fuse"


@pytest.mark.parametrize("text", ["evoq zebra", "evoq fusion is odd", "apply here"])
def test_other_words_after_the_game_make_no_command(text):
    assert RULES.read(text) is None


@pytest.mark.parametrize("game", notation.GAMES)
@pytest.mark.parametrize("language", languages.available())
def test_every_language_has_the_same_sections(game, language):
    assert list(rulebook.sections(game, language)) == list(rulebook.sections(game))
    assert "<!--" not in rulebook.text(game, language)


def test_a_section_comes_with_its_diagram_and_a_reply_still_plays(club):
    ada, _ = club.start()
    (answer,) = club.reply(ada, "rules evoq delay")
    assert "Each enemy piece has 1 less speed" in answer.text
    assert "leaves White's Siren two steps" in answer.text
    assert "Position strings" not in answer.text
    assert answer.html.count("<img") == 2
    club.reply(answer, "Ud1-d3")
    assert club.turns() == ["Ud1-d3"]
