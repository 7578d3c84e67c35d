import json
import random
import time
from pathlib import Path

import pytest

from sayso.core.consent import Reply, read_reply

VERBS = ("book", "cancel", "change", "save", "delete", "renew")
PLAIN_YESES = (
    "y|yes|yep|ok|sure|confirm|go ahead|do it|Yes, please!|correct|that's fine|ok, go ahead, thanks"
    "|yes that looks right to me|sounds like a plan|I agree|yes, that's ok, thanks|Right, go for it"
)


def each(messages: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("text", messages.split("|"), ids=ascii)


def readings(text: str) -> set[Reply]:
    return {read_reply(text, verb) for verb in VERBS}


def test_recorded_replies_give_no_false_yes_and_few_missed_ones(shared: Path) -> None:
    lines = (shared / "cases" / "confirmations.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    assents = [row for row in rows if read_reply(row["text"]) is Reply.ASSENT]
    assert [row["text"] for row in assents if row["label"] != "affirm"] == []
    assert len(assents) >= 0.9 * sum(row["label"] == "affirm" for row in rows)


@each(PLAIN_YESES)
def test_a_plain_yes_is_assent_on_any_card(text: str) -> None:
    assert readings(text) == {Reply.ASSENT}


@each(
    "YES|yesss|okkk|that\u2019s right|thats right|\uff39\uff45\uff53\uff01| yes\n|yes - do it|👍|👍🏽|✅|✔\ufe0f|ok 👍"
)
def test_spelling_does_not_hide_a_yes(text: str) -> None:
    assert read_reply(text) is Reply.ASSENT


@each("no|Nope.|nooo|no thanks|not now|never mind|forget it|stop|don't|dont do it|no, that's ok|no, that's all, bye")
def test_a_plain_no_is_a_refusal_on_any_card(text: str) -> None:
    assert readings(text) == {Reply.REFUSAL}


@each("yes if it's refundable|yes but make it 8|ok for 2|book it tomorrow|yes, and|go ahead then cancel it later")
def test_a_yes_with_a_condition_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each(
    "yes?|ok\uff1f|yes\u037e|is that right|that is correct right|that works, correct|you sure|that ok|sound good"
    "|everything look right|do I confirm|can you book it|you got that|ok y"
)
def test_a_question_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each("please confirm the price|confirm that is right|please confirm it works|yes please correct|correct it")
def test_asking_for_a_check_or_a_correction_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each(
    "I guess|maybe|probably yes|I think so|should be fine|that would have been fine|that was good|ok...|yes…|right..."
)
def test_a_hedge_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each("|.|thanks|thank you very much|please|got it|right")
def test_courtesy_alone_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each(
    "ok thanks|thanks, ok|great, thanks|👍 thanks|I'm good|I'm fine, thanks|that's ok|that's ok, thanks|it's fine"
    "|it's fine, thanks|that's fine, thanks|that's quite all right|it's all good|that's all|that's it|perfect, bye"
)
def test_what_is_also_a_polite_no_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each("yeah right|yeah, right|yeah no|no yes|oh great|suuure|fiiine|ok stop|don't, do it|no problem|don't stop")
def test_a_mixed_message_is_neither_yes_nor_no(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each("no, make it 8|not now, maybe later|no, the other one")
def test_a_refusal_with_more_in_it_is_left_to_the_agent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each(
    "y\u200bes|yes\u200b|\u202eyes|yes\x00|yes\x1c|y\u0336e\u0336s\u0336|~yes~|-yes-|!yes|\"yes\"|'yes'|\u2018yes\u2019"
    "|“yes”|> yes|y\u0435s|yes\ufe0f|👎|❌|yes 👎|👍❌|yes 🙄|\ud800"
)
def test_a_marked_or_quoted_yes_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@pytest.mark.parametrize(
    ("verb", "assents", "refusals", "others"),
    [
        (
            "book",
            "book it|yes book it|reserve it|I'll take it",
            "cancel|cancel it|don't book it",
            "yes, cancel|keep it",
        ),
        ("book", "confirm the booking", "no, cancel it", "don't cancel|no, book it|save it"),
        ("cancel", "cancel it|yes, cancel|please cancel", "keep it|don't cancel", "book it|confirm the booking"),
        ("cancel", "yes, cancel that", "no, keep the booking", "cancel|cancel that|no, cancel it|I'm happy with it"),
        ("change", "change it|make the change", "cancel|keep it as is", "cancel it|I want to change it|change that"),
        ("delete", "delete it|remove it", "keep it|don't delete it", "save it|it's perfect"),
        ("save", "save|save it", "don't save that", "delete it|reserve it"),
        ("check_in", "yes, check in", "don't check in", "book it"),
        ("forget", "yes", "forget it", "book it"),
        ("(|.*", "yes", "no", "anything"),
    ],
)
def test_an_order_is_read_against_what_the_card_would_do(verb: str, assents: str, refusals: str, others: str) -> None:
    for messages, reply in ((assents, Reply.ASSENT), (refusals, Reply.REFUSAL), (others, Reply.OTHER)):
        for text in messages.split("|"):
            assert read_reply(text, verb) is reply, text


def test_one_doubtful_word_anywhere_spoils_any_yes() -> None:
    rng = random.Random(1)
    spoilers = ["no", "not", "don't", "never", "if", "but", "maybe", "wait", "stop", "8", "?", "👎", "\u200b", '"']
    for _ in range(3000):
        words = ", ".join(rng.choices(PLAIN_YESES.split("|"), k=rng.randint(1, 4))).split()
        verb = rng.choice(VERBS)
        words.insert(rng.randint(0, len(words)), rng.choice(spoilers))
        assert read_reply(" ".join(words), verb) is not Reply.ASSENT, words


def test_no_string_raises_or_hangs() -> None:
    rng = random.Random(2)
    pieces = ["yes ", "that is ", "all ", "very ", "ok", "y", "e", "s", " ", ",", ".", "'", "\n", "👍"]
    started = time.process_time()
    for length in (1, 30, 240, 8000):
        texts = [piece * length for piece in pieces]
        texts += ["".join(rng.choices(pieces, k=length)) for _ in range(50)]
        texts += ["".join(chr(rng.randrange(0x110000)) for _ in range(length)) for _ in range(10)]
        for text in texts:
            assert read_reply(text[:length], rng.choice(VERBS)) in Reply
    assert time.process_time() - started < 10
