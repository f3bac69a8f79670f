"""A question about the rules gets the section that it names. The questions are model-written and labelled."""

import pytest

import notation
from pbem import languages, rulebook
from pbem.mail.commands.general import RULES
from tests.support.mailapp import ADA, CY, write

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
evoq pieces     how does the unicorn move
evoq pieces     Which piece is the most powerful?
evoq pieces     What's the difference between a griffin and a pegasus?
evoq attack     How do I take one of her pieces?
evoq attack     Can my elf attack?
evoq attack     why couldn't I beat the cerberus with my siren
evoq goal       What am I trying to do in this game?
evoq goal       What happens if my elf gets captured?
evoq gates      How did he jump all the way across the board to the corner?
evoq gates      what are the corners for
evoq evoke      Where can I put a new cerberus?
evoq evoke      how do I add a piece to the board
evoq evoke      How do I place a piece from my deck?
evoq fuse       How do I turn two pieces into one?
evoq fuse       what do I need for a griffin
evoq captives   What do I do with the pieces I've taken?
evoq sorcery    How long does a spell last?
evoq pass       Can a game be drawn?
evoq pass       What if I can't move?
evoq notation   What does the @ mean?
evoq notation   What does C@e3 mean?
evoq turn       Can I move two pieces in one turn?
evoq board      Can I go diagonally?
evoq setup      Who starts?
evoq fly        What does fly do
vocare units    What can a knight do?
vocare units    What's the V piece?
vocare move     How does a knight move?
vocare move     Can I walk through enemy walls?
vocare attack   How do I take his soldier?
vocare build    What are walls for?
vocare build    Why can't I put a wall there?
vocare breach   How do I get rid of his wall?
vocare breach   Can I attack a wall?
vocare summon   how do i get reinforcements
vocare merge    How do I make my soldiers stronger?
vocare merge    Can I join two soldiers together?
vocare cities   Why are those squares blue?
vocare goal     How does the game finish?
vocare draws    Can the game end in a draw?
vocare notation What does the + mean?
vocare board    Can I move diagonally?
vocare turn     Can I move two soldiers in one turn?
evoq fuse       合体って何ですか
vocare merge    合体って何ですか
evoq pieces     セイレーンはどう動くの？
evoq pieces     一番強い駒はどれですか
evoq attack     相手の駒を取るにはどうしたらいいですか
evoq goal       どうやったら勝てますか
evoq goal       エルフを取られたらどうなりますか
evoq evoke      新しい駒を置くには？
evoq fuse       ペガサスにするには何が必要？
evoq gates      角の青いところは何？
evoq captives   取った駒はどうなるの
evoq pass       引き分けはありますか
evoq notation   @ってどういう意味ですか
evoq setup      どちらが先に指しますか
vocare build    壁はどうやって作りますか
vocare attack   相手のソルジャーを取るには？
vocare move     ナイトはどう動きますか
vocare cities   街はどうやって作るの？
vocare summon   兵士を増やしたいのですが
vocare goal     勝つにはどうすればいい？
evoq attack     Is it possible to capture a dragon at all?
evoq attack     Do my other pieces help when I attack?
evoq pieces     what do the two numbers under each piece stand for
evoq pieces     Is a griffin any good?
evoq fuse       Can I fuse with one of Bo's pieces?
evoq gates      Can I teleport if someone is standing on the gate?
evoq evoke      Why won't it let me summon on e5?
evoq evoke      How do I get my spare cerberus onto the board?
evoq sorcery    When am I allowed to cast?
evoq delay      Why is my siren purple?
evoq goal       So how does somebody actually win?
evoq turn       Do I have to go in a straight line?
evoq captives   How many prisoners can I keep?
evoq repetition Can we just keep moving back and forth forever?
evoq board      Which way do the letters and numbers run on the board?
vocare build    Can I build next to her wall?
vocare summon   Where do new soldiers come from?
vocare merge    What do two knights make?
vocare merge    Can a soldier merge with a knight?
vocare cities   Does the edge count as part of my city?
vocare attack   Does my unit move when it attacks?
vocare units    What's a sovereign?
vocare turn     Do I have to use all three actions?
evoq sorcery    魔法はいつ使えますか
evoq fuse       グリフォンってどうやったらできますか
evoq attack     ケルベロスを倒すにはパワーがいくつ必要？
evoq turn       味方の駒は飛び越えられますか
evoq evoke      召喚って何回でもできるの？
evoq gates      ワープの仕方がわかりません
vocare cities   都市ができる条件は？
vocare merge    ジャッジにするにはどうするの
vocare breach   相手の壁をなくす方法は？
vocare board    斜めに動けますか
vocare units    ソブリンって何？
vocare turn     一回の手番で何ができますか
"""
OF_THE_OTHER_GAME = """
vocare merge    How do I make a knight?
vocare cities   What is a city?
vocare attack   Can a soldier capture a judge?
evoq fuse       How do I make a dragon?
evoq attack     Why can't my unicorn capture that cerberus?
vocare merge    ナイトはどうやって作るんですか
evoq fuse       ドラゴンの作り方を教えて
vocare breach   In Vocare, how do you break into a city?
evoq gates      what's a warp gate?
"""


def sent_for(question, variant=None):
    return rulebook.narrowed(RULES.read(question).value.sections, variant)


@pytest.mark.parametrize("row", QUESTIONS.strip().splitlines())
def test_a_question_gets_the_section_that_it_names(row):
    game, section, question = row.split(maxsplit=2)
    assert sent_for(question, game) == {game: section}
    assert rulebook.names_a_section(question, game) and rulebook.names_a_section(question)


@pytest.mark.parametrize("row", OF_THE_OTHER_GAME.strip().splitlines())
@pytest.mark.parametrize("variant", [None, *notation.GAMES])
def test_a_title_a_piece_or_a_thing_shows_which_game_is_meant(row, variant):
    game, section, question = row.split(maxsplit=2)
    assert sent_for(question, variant) == {game: section}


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
    assert (rulebook.names_a_section(question), RULES.read(question)) == (False, None)


def test_a_question_is_never_answered_from_another_game_that_it_does_not_name():
    assert sent_for("Can I teleport?", "vocare") == {"evoq": "gates"}
    assert sent_for("Do we roll dice?", "evoq") == {"evoq": ""}
    assert not rulebook.names_a_section("Do we roll dice?", "evoq")


@pytest.mark.parametrize("text", ["", "evoq", "vocare move", "合体って何ですか", "Do we roll dice?"])
def test_the_tidy_form_reads_the_same_again(text):
    command = RULES.read(text)
    assert RULES.read(command.arguments).value == command.value._replace(is_free_text=False)


@pytest.mark.parametrize("word", ["fuse", "Fusion", "合体"])
def test_the_verb_takes_one_word_for_a_section(word):
    assert str(RULES.read(f"EVOQ! {word}")) == "rules evoq fuse"


@pytest.mark.parametrize("text", ["evoq zebra", "apply here"])
def test_words_that_name_no_section_make_no_command(text):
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


def test_with_no_game_in_view_both_answer_and_a_strangers_words_are_not_repeated(club):
    (answer,) = club.deliver(write(CY, "rules PILLZ 合体って何ですか"))
    assert "rules evoq fuse, vocare merge" in answer.text
    assert ("PILLZ" in answer.text + answer.html, answer.html.count("<img")) == (False, 4)


def test_the_game_in_view_may_be_an_invitation_or_a_lesson(club):
    (lesson,) = club.command(ADA, "learn vocare")
    for mail in (lesson, club.invite("vocare")):
        (answer,) = club.reply(mail, "rules How do I win?")
        assert "Carried out from your mail: rules vocare goal" in answer.text
