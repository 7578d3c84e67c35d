import json
import unicodedata
from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.yes_no import Assent, Reply, assent_in, is_stop, read_reply
from tests.properties import examples, jumbles

VERBS = ("book", "cancel", "change", "save", "delete", "renew")
UNDOING_VERBS = ("cancel", "change", "delete", "renew")
PLAIN_YESES = (
    "y|yes|yep|ok|sure|confirm|go ahead|do it|Yes, please!|correct|that's fine|ok, go ahead, thanks"
    "|yes that looks right to me|sounds like a plan|I agree|yes, that's ok, thanks|Right, go for it"
)


def each(messages: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("text", messages.split("|"), ids=ascii)


def readings(text: str) -> set[Reply]:
    return {read_reply(text, verb) for verb in VERBS}


def recorded(shared, name):
    return [json.loads(line) for line in (shared / "cases" / name).read_text(encoding="utf-8").splitlines()]


def share_taken(rows):
    yeses = [row for row in rows if row["label"] == "affirm"]
    return sum(read_reply(row["text"]) is Reply.ASSENT for row in yeses) / len(yeses)


def test_recorded_replies_give_no_false_yes_and_few_missed_ones(shared):
    first, more = recorded(shared, "confirmations.jsonl"), recorded(shared, "confirmations-more.jsonl")
    taken = [row for row in first + more if read_reply(row["text"]) is Reply.ASSENT]
    # Two rows that are labelled as asking something are plain yeses. The cases' SOURCES.md names them.
    sources = (shared / "cases" / "SOURCES.md").read_text(encoding="utf-8")
    mislabelled = [row for row in more if row["label"] == "affirm_and_ask" and f'"{row["text"]}"' in sources]
    false_yeses = [row["id"] for row in taken if row["label"] != "affirm" and row not in mislabelled]
    assert false_yeses == []
    share_of_first = share_taken(first)
    assert share_of_first >= 0.9
    share_of_more = share_taken(more)
    assert share_of_more >= 0.9


@each(PLAIN_YESES)
def test_a_plain_yes_is_assent_on_any_card(text: str) -> None:
    assert readings(text) == {Reply.ASSENT}


@each(
    "That should work|that ought to work|this is going to be perfect|that's looks right|yes, look good|seems ok to us"
    "|that meets our needs|it's just what we were hoping for|you understood me perfectly|we're good to go|I love it"
    "|yes sir, lock it in|I'm ready to proceed|you've got every detail right|yes, I believe that works|sure, carry on"
    "|it all checks out|count us in|suits us nicely|corect|that's prefect|the above details look fine"
)
def test_the_many_ways_of_agreeing_are_assent(text):
    assert read_reply(text) is Reply.ASSENT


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
    "|I think that works"
)
def test_a_hedge_is_not_assent(text: str) -> None:
    assert readings(text) == {Reply.OTHER}


@each("that's just great|just perfect|just what I needed|oh sure|y book it|y do it|yes, correct please|it's work")
def test_sarcasm_and_what_only_looks_like_a_yes_are_not_assent(text):
    assert readings(text) == {Reply.OTHER}


@each("book the hotel|yes, reserve the table|make the appointment|cancel my appointment|yes, cancel the ride")
def test_an_order_that_names_a_kind_of_booking_may_be_for_another_and_is_not_assent(text):
    assert Reply.ASSENT not in readings(text)


@each("we may book it|we can cancel it|that one works better|you should confirm that|that's right now")
def test_thinking_aloud_is_not_assent(text):
    assert readings(text) == {Reply.OTHER}


@each("that's just lovely|sounds about right|that was ideal|that could work|this one|why not|there we go")
def test_an_aside_agrees_only_beside_an_outright_yes(text):
    assert readings(text) == readings(f"ok, {text}") == readings(f"no, {text}") == {Reply.OTHER}
    assert assent_in(f"yes, {text}") is Assent.YES
    assert assent_in(f"yes, {text}", "cancel") is Assent.APPROVAL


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


@each(
    "yes|yep|sure|absolutely|confirm|I confirm|✅|yes please|yes, thanks|ok, yes|yes, that's correct|yes, correct"
    "|Yes, go ahead|yes, do it|yes, that's right|yes I'm sure"
)
def test_an_outright_yes_is_one_on_any_card(text):
    assert {assent_in(text, verb) for verb in VERBS} == {Assent.YES}


@pytest.mark.parametrize(
    ("verb", "kind", "messages"),
    [
        ("book", Assent.YES, "yes, book it|yes, looks good|confirm it|confirm the booking"),
        ("book", Assent.ORDER, "book it|great, reserve it|make the reservation"),
        ("book", Assent.GO_AHEAD, "go ahead|do it|I'd like to continue|ok, proceed"),
        ("book", Assent.APPROVAL, "ok|great|sounds good|that's correct|👍|absolutely perfect"),
        ("cancel", Assent.YES, "yes, cancel it|yes, cancel|confirm the cancellation"),
        (
            "cancel",
            Assent.ORDER,
            "cancel it|please cancel it|ok, cancel it|fine, cancel it|go ahead and cancel my booking",
        ),
        ("cancel", Assent.GO_AHEAD, "go ahead|do it|I'd like to continue"),
        ("cancel", None, "cancel|cancel that|cancel this|ok, cancel"),
        ("change", None, "change that|ok, I want to change it"),
    ],
)
def test_assent_is_of_the_strongest_kind_in_the_message(verb, kind, messages):
    for text in messages.split("|"):
        assert assent_in(text, verb) is kind, text


@each(
    "this one is fine|yes, this one is fine|yes I'm happy with my booking|yes, I'd like to continue|yes keep it"
    "|confirm my booking|confirm it|yes, it's fine|yes, all good|yes, go ahead with it|absolutely fine|sure, carry on"
    "|yes, leave it|it's perfect, {verb} it|yes, the details are correct|I confirm this one|yes, I'd like to go ahead"
    "|I'd like to confirm"
)
def test_what_may_mean_keep_it_is_never_a_yes_or_an_order_to_undo(text):
    for verb in UNDOING_VERBS:
        assert assent_in(text.format(verb=verb), verb) not in (Assent.YES, Assent.ORDER), verb


@each(
    "the time is fine|the price is fine|the date works|that time works for me|the place is good|the terms are ok"
    "|the date and time are right|I confirm the price|I'm happy with the time|you got the day right"
    "|yes, the time is fine|the price is fine, thanks|my reservation is fine|the booking is fine|it'll be fine thanks"
    "|that's a great deal|it'd be ok|everything's good, thanks"
)
def test_approving_one_row_or_what_is_already_booked_is_not_assent(text):
    assert readings(text) == {Reply.OTHER}


@each("the details are correct|everything looks good|all of that is right|the booking looks good")
def test_approving_the_whole_card_is_assent(text):
    assert assent_in(text) is Assent.APPROVAL


@each(
    "no|no thanks|never mind|no, stop|STOP!!|wait|wait...|hold on|no wait, make it 8|oops no|actually don't|undo"
    "|no, wrong address|wrong day!|👎|👎🏽|🛑|cancel|cancel that|yes, wait|that's my old address, stop"
    "|omg no|actually make it 8|no rush but stop|I didn't mean that|¡No!|não|Non !|nein|nee|arrête|stopp"
    "|espera|aspetta|wacht"
)
def test_a_message_that_opens_with_a_no_or_a_stop_takes_a_yes_back(text):
    assert all(is_stop(text, verb) for verb in VERBS)


def test_a_stop_may_be_of_any_length():
    assert is_stop("no, " + "because " * 1000)


@each(
    "|thanks|no problem|no rush, thanks|can't wait|stop at the pharmacy first|don't forget my bag|yes|ok|👍"
    "|now find me a hotel|a table for two, no stairs|nobody else is coming"
)
def test_other_messages_leave_a_yes_standing(text):
    assert not any(is_stop(text, verb) for verb in VERBS)


def test_a_stop_is_read_against_what_the_card_would_do():
    assert is_stop("cancel it, I'll walk", "book")
    assert is_stop("keep it, I'm going after all", "cancel")
    assert not is_stop("cancel it", "cancel")
    assert not is_stop("cancel my hotel too", "cancel")


def spellings(text):
    decomposed = unicodedata.normalize("NFD", text)
    unaccented = decomposed.encode("ascii", "ignore").decode()
    return text, text.upper(), decomposed, unaccented, f"¡{text}!", f"{text} !", f"{text}\u202f!", f"{text}."


@each(
    "sí|sí, por favor|sí gracias|sim|sim, obrigada|oui|oui, s'il vous plaît|oui merci|ja|ja, bitte|ja danke schön"
    "|sì|sì, grazie|sì per favore|ja graag|ja, dank je wel"
)
def test_a_bare_yes_in_another_language_is_an_outright_yes(text):
    assert {assent_in(it, verb) for it in spellings(text) for verb in VERBS} == {Assent.YES}


@each("no, gracias|não|não, obrigado|non|non merci|nein|nein danke|no grazie|nee|nee, bedankt")
def test_a_bare_no_in_another_language_is_a_refusal_and_a_stop(text):
    for it in spellings(text):
        assert readings(it) == {Reply.REFUSAL}, it
        assert is_stop(it), it


@each(
    "si es gratis|si, pero a las 8|si...|si,|¿sí?|¿sí|oui ?|ja ja|jaja|ja, ja|já|merci|danke|gracias|bitte|por favor"
    "|oui mais non|ja nein|sí, no|sim card|non smoking|si yes"
)
def test_anything_more_or_less_in_another_language_is_neither_yes_nor_no(text):
    assert readings(text) == {Reply.OTHER}


SPOILERS = ["no", "not", "don't", "never", "if", "but", "maybe", "wait", "stop", "8", "?", "👎", "\u200b", '"']
PIECES = ["yes ", "that is ", "all ", "very ", "ok", "y", "e", "s", " ", ",", ".", "'", "\n", "👍"]
LENGTHS = (1, 30, 240, 8000)


@examples(150)
@given(yes=jumbles(PLAIN_YESES.split("|"), at_most=4, between=", "), verb=st.sampled_from(VERBS), data=st.data())
def test_one_doubtful_word_anywhere_spoils_any_yes(yes, verb, data) -> None:
    words = yes.split()
    place = data.draw(st.integers(0, len(words)))
    for spoiler in SPOILERS:
        text = " ".join([*words[:place], spoiler, *words[place:]])
        assert read_reply(text, verb) is not Reply.ASSENT, text


def check_readers_agree(unit: str, verb: str) -> None:
    for length in LENGTHS:
        text = (unit * length)[:length]
        assert (read_reply(text, verb) is Reply.ASSENT) == (assent_in(text, verb) is not None)
        assert is_stop(text, verb) in (True, False)


@pytest.mark.parametrize(("piece", "verb"), list(zip(PIECES, cycle(VERBS))), ids=ascii)
def test_no_repeated_piece_raises_or_hangs(piece, verb) -> None:
    check_readers_agree(piece, verb)


@examples(50)
@given(
    unit=jumbles(PIECES, at_most=80) | st.text(st.characters(exclude_categories=()), min_size=1),
    verb=st.sampled_from(VERBS),
)
def test_no_string_raises_or_hangs(unit, verb) -> None:
    check_readers_agree(unit, verb)


@each(
    "Yes, everything you mentioned is accurate|sure, that would work out nicely for us|yes, you finally have it right"
    "|yes, please go ahead with making the booking|you have described it perfectly|perfect, no issues here"
)
def test_agreement_in_an_unforeseen_order_of_words_is_approval_and_no_more(text):
    assert assent_in(text) in (Assent.APPROVAL, Assent.YES)
    assert assent_in(text, "cancel") in (Assent.APPROVAL, None)


@each(
    "yes, let me confirm|yes, I will book it|yes I want the details|yes, can you confirm it is booked"
    "|yes, is it confirmed|yes I want to go now|yes, book one for me|yes, make it nice|yes, I have booked it"
    "|that is great for work|you should correct that|yes, book the good one|yes, and the same for us|that works right"
    "|everything is perfect as it is|yes, book it for you and me|sure, I may book it|yes, that is eight|yes, what"
)
def test_harmless_words_that_together_ask_or_change_something_are_not_assent(text):
    assert readings(text) == {Reply.OTHER}


@pytest.mark.parametrize(
    ("text", "assent"),
    [
        ("Yes, book the table", Assent.YES),
        ("reserve that table please", Assent.ORDER),
        ("yes, book the flight", None),
        ("book a table", None),
        ("the table is fine", None),
    ],
)
def test_a_card_that_books_can_be_confirmed_by_the_name_of_what_it_books(text, assent):
    assert assent_in(text, "book", ["table"]) is assent
    assert assent_in("cancel the table", "cancel", ["table"]) is None


@each("vale|de acuerdo|combinado|d'accord|einverstanden|d'accordo|akkoord")
def test_ok_in_another_language_is_only_approval(text):
    assert {assent_in(it, verb) for it in spellings(text) for verb in VERBS} == {Assent.APPROVAL}


@pytest.mark.parametrize(
    ("text", "verb", "assent"),
    [
        ("sí, cancélalo", "cancel", Assent.YES),
        ("cancélala por favor", "cancel", Assent.ORDER),
        ("oui, annulez-le", "cancel", Assent.YES),
        ("vale, resérvala", "book", Assent.ORDER),
        ("ja, buch es bitte", "book", Assent.YES),
    ],
)
def test_an_order_in_another_language_counts_only_on_a_card_with_its_verb(text, verb, assent):
    assert {assent_in(it, verb) for it in spellings(text)} == {assent}
    assert {assent_in(text, other) for other in VERBS if other != verb} == {None}


@each("vale, gracias|¿vale?|vale 20|no vale|vale, pero a las 8|no, cancélalo|cancela|cancélalo mañana|si lo cancelas")
def test_a_doubtful_ok_or_order_in_another_language_is_neither_yes_nor_no(text):
    assert readings(text) == {Reply.OTHER}


def test_an_order_to_cancel_in_another_language_takes_back_only_a_yes_to_book():
    assert (is_stop("cancélalo"), is_stop("cancélalo", "cancel")) == (True, False)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("dale, perfecto", "go ahead, perfect"),
        ("que sí, confirmo", "yes, I confirm"),
        ("sí, adelante", "yes, go ahead"),
        ("sí sí, claro que sí, gracias", "yes yes, of course, thanks"),
        ("ok dale", "ok go ahead"),
        ("sí, perfecto", "yes, perfect"),
        ("está bien", "it's fine"),
        ("sim, pode confirmar", "yes, confirm"),
        ("oui, c'est parfait, merci", "yes, that's perfect, thanks"),
        ("d'accord, allez-y", "ok, go ahead"),
        ("ja perfekt, mach das", "yes perfect, do it"),
        ("sì, va bene, procedi", "yes, sounds good, proceed"),
        ("ja, doe maar", "yes, do it"),
    ],
)
def test_phrases_of_another_language_count_together_as_they_do_in_english(text, english):
    for verb in VERBS:
        assert {assent_in(it, verb) for it in spellings(text)} == {assent_in(english, verb)}, verb


@each(
    "si confirmo|si está bien|si me parece bien|claro que no|no, perfecto|dale, oui|sí, más adelante|prima|ja ja, klar"
)
def test_phrases_of_another_language_that_may_not_agree_are_neither_yes_nor_no(text):
    assert readings(text) == {Reply.OTHER}
