"""Text as people type it."""

import re
import unicodedata
from itertools import count, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alento import AlentoError, AlentoWarning, spoken_form
from alento.text.passages import Reader
from alento.text.pronunciations import Pronunciations
from tests.measures import words

WESTERN = ("en", "pt", "fr", "de")
PIECES = """
    0 1 2 07 12 31 100 1999 000 12345678901234567890 . , : ; / - – ' " ( ) [ ] < > # * _ ` | $ € % ° ½ ² ٣ Ⅷ ! ? …
    h m km min st er e º Dr. St. M. z. B. No. May mai Mai März Uhr pm der am le the Henry VIII I million Mio. k x
    a@b.org www.example.com/a?b=1 [pause:1s] <b> </p> <!-- --> <a href="x, y"> ](u) &amp; &#49; 🙂 <|lang_en|> é word
    <think> </think> <say-as interpret-as="digits"> </say-as> <break time="1s"/> \\frac{1}{2} \\( \\) ^ ⁶ [3] != ❤️ Mon
""".split()
MESSY = st.lists(st.sampled_from([*PIECES, *[" "] * 25, "\n", "\n\n", "\r\n"]), min_size=1, max_size=25).map("".join)
TEXTS = (MESSY | st.text(st.characters(), max_size=40)).filter(str.strip)


def passages(text, language="en"):
    return Reader(language, WESTERN, Pronunciations({})).passages(text)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("## Plan\n- **Buy** milk\n- [x] _Call_ `Ana`", "Plan.\nBuy milk.\nCall Ana"),
        ("All done ✅ see you 👋🏽", "All done, see you."),
        ("“It’s fine,” she said 👨‍👩‍👧!", '"It\'s fine," she said !'),
        ('See [the list, here](https://example.org/a_(b) "A, b") now.', "See the list, here now."),
        ('<h1 class="a, b">Tea &amp; cake</h1><p>One<br/>two <b>up</b></p>', "Tea and cake.\nOne.\ntwo up."),
        ("<style>p { top: 0; }</style>Hi <!-- no, not this. --> there.", "Hi there."),
        ("Use the <style> tag, and press <Enter>.", "Use the style tag, and press Enter."),
        (f"![A cat](data:image/png;base64,{'QUJD' * 2000}) sat.", "A cat sat."),
        ("| Item | Cost |\n|---|--:|\n| Tea | $2 |", "Item, Cost.\nTea, two dollars."),
        ("┌──┐\n│ Hi │\n└──┘", "Hi."),
        ("Run:\n```sh\nmake all\n```\nDone.", "Run:\nmake all.\nDone."),
        ("1. Wash.\n2) Cook.", "one, Wash.\ntwo, Cook."),
        ("Rain\n...\n. I stay", "Rain.\nI stay"),
        (
            "This line was wrapped by an editor and\ngoes on here.",
            "This line was wrapped by an editor and goes on here.",
        ),
        ("It is 2 * 3, and 4 < 5.", "It is two times three, and four less than five."),
        ("Pack socks, shirts, etc. Then call Dr. Shaw.", "Pack socks, shirts, et cetera. Then call Doctor Shaw."),
        ("Mrs. Cole met J. R. Webb near St. Anne's.", "Missus Cole met J R Webb near Saint Anne's."),
        ("So am I. Take plan B. Then rest.", "So am I. Take plan B. Then rest."),
        ("\x1b[1;32mPassed\x1b[0m", "Passed"),
        ("[pause:2s] Good evening.", "Good evening."),
        ("I said <|lang_de|> and <|emotion_1|>.", "I said lang de and emotion one."),
        ("| Diet | Fits |\n|---|---|\n| Vegan | ❌ |\n| Fish | ✅ |", "Diet, Fits.\nVegan, no.\nFish, yes."),
        ("So:\n$$\nx = \\sqrt{2} - 1\n$$", "So:\nx equals the square root of two minus one."),
        ("Bees count.\ue200cite\ue202turn0search3\ue201 Ants too.", "Bees count. Ants too."),
        ('<speak version="1.1"\n  xml:lang="en">Hi.</speak>', "Hi."),
        ("<think>\nIs it 5?\n\nNo.\n</think>\n\nIt is six.", "It is six."),
        ("Turn to bed 20 5 times, at 100:25.", "Turn to bed twenty, five times, at one hundred, twenty-five."),
        ("Come at 5 PM. 2 of us are in.", "Come at five P M. two of us are in."),
        ("Type <think> to start.", "Type think to start."),
        ("Open C:\\notes\\times now.", "Open C: notes times now."),
        *((nothing, "") for nothing in ("...", "—", "🙂", "***", "[pause:1s]")),
    ],
    ids=lambda text: text[:25],
)
def test_clean_up(written, said):
    assert spoken_form(written, "en") == said


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Xem **ngay** nhé.", "xem ngay nhé."),
        ("1. Rửa rau.\n2. Nấu cơm.", "một, rửa rau.\nhai, nấu cơm."),
        ("Trời mưa\n...\n. Tôi ở nhà", "trời mưa.\ntôi ở nhà"),
        (unicodedata.normalize("NFD", "Tôi muốn uống nước."), "tôi muốn uống nước."),
        ("Vui quá, [cười] thật đấy!", "vui quá, [cười] thật đấy!"),
    ],
)
def test_vietnamese(written, said):
    assert spoken_form(written, "vi") == said


@pytest.mark.parametrize(
    ("tag", "seconds"),
    [
        ('<break time="1.5s"/>', 1.5),
        ("<break time='300ms' />", 0.3),
        ('<break strength="weak"/>', 0.25),
        ("<break/>", 0.5),
    ],
)
def test_an_ssml_break_is_a_pause(tag, seconds):
    assert [(one.text, one.silence) for one in passages(f"Wait{tag}go")] == [("Wait", 0), ("go", seconds)]


@pytest.mark.parametrize("ending", ["\r\n", "\r", "  \n", "\n  "])
def test_line_ends_make_no_difference(ending):
    text = "# Title\n\nThis line was wrapped by an editor and\ngoes on he-\nre.\n\nEnd\n"
    assert spoken_form(text.replace("\n", ending), "en") == spoken_form(text, "en")


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("I have 2 of them.", "two"),
        ("Olá, eu tenho 2 gatos em casa.", "dois"),
        ("2, c'est le nombre que je veux.", "deux"),
        ("Ich habe 2 Katzen.", "zwei"),
        ("Tôi muốn mua 2 quả.", "hai"),
    ],
)
def test_the_language_is_detected(written, number):
    assert number in words(spoken_form(written))


def test_the_language_is_never_guessed_from_a_word_or_two():
    assert [passage.language for text in ("Sim.", "Não, obrigado.") for passage in passages(text, None)] == [None] * 2
    with pytest.warns(AlentoWarning, match="language is unclear"):
        assert spoken_form("Tenho 2.") == "Tenho two."


def test_pronunciations_come_first():
    entries = {"BTC": "bít coi", "US": "the States", "St. John": "Sinjun", "r2": "artoo", "Zoe\u0308": "Zo-ee"}
    assert spoken_form("Tôi vừa bán hết BTC.", "vi", pronunciations=entries) == "tôi vừa bán hết bít coi."
    said = spoken_form("Tell us, **Zoë**: is st. john or R2 in US? R22", "en", pronunciations=entries)
    assert said == "Tell us, Zo-ee: is Sinjun or artoo in the States? R twenty-two"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"text": " \n"}, "no text"),
        ({"text": [b"bytes"]}, "must be a string"),
        ({"text": "[pause:61s]"}, "limit of 60 s"),
        ({"text": "Hi.", "language": "ja"}, "'ja'"),
        ({"text": "Hi.", "pronunciations": {"a": 1}}, "map text to text"),
    ],
)
def test_bad_input(arguments, complaint):
    with pytest.raises(AlentoError, match=complaint):
        spoken_form(**arguments)


def test_the_command(cli, tmp_path):
    (path := tmp_path / "list.txt").write_text("# Money\n\nBTC = bitcoin\n")
    assert cli("text", "**2** BTC", "--language", "fr", "--pronunciations", path) == (0, "deux bitcoin\n", "")
    path.write_text("BTC bitcoin")
    assert "line 1 of" in cli("text", "Hi.", "--pronunciations", path)[2]


def test_fragments_give_the_first_clause_and_then_sentences():
    fragments = iter(["It is 2", "3.", "5 °", "C now, ", "and dry, ", "I think. ", "Go."])
    said = passages(fragments)
    assert next(said).text == "It is twenty-three point five degrees Celsius now,"
    assert fragments.__length_hint__() == 3
    assert [passage.text for passage in said] == ["and dry, I think.", "Go."]


@pytest.mark.parametrize("fragment", ["word ", "word", "1", "<a b=", "[x, "])
def test_text_that_never_ends_a_clause_is_not_hoarded(fragment):
    fragments = (fragment for _ in count())
    assert len(next(passages(fragments)).text) < 30_000


def test_no_word_is_dropped_from_a_long_text():
    text = "and then we walked a little further " * 300 + "This is the last line."
    assert spoken_form(text, "en") == text


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
@settings(max_examples=600)
@given(TEXTS, st.sampled_from([*WESTERN, None]))
def test_no_digit_and_no_special_token_is_left(text, language):
    said = "".join(passage.text for passage in passages(text, language))
    assert not re.search(r"[<>|]", said) and not any(unicodedata.category(letter)[0] == "N" for letter in said)


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
@settings(max_examples=300)
@given(TEXTS, st.sampled_from([*WESTERN, "vi", None]), st.lists(st.integers(0, 100)))
def test_fragmenting_changes_nothing(text, language, cuts):
    fragments = [text[start:stop] for start, stop in pairwise([0, *sorted(cuts), None])]
    assert spoken_form(fragments, language) == spoken_form(list(text), language) == spoken_form(text, language)
