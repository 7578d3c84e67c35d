from datetime import UTC, datetime

import pytest

from sayso.resolve.times import find_times, read_time


def found(sentence):
    return [sentence[start:end] for start, end in find_times(sentence)]


@pytest.mark.parametrize(
    "sentence",
    [
        "12 Elm Street",
        "for 2 people",
        "a cab for 3",
        "at 5 Main Street",
        "at 5 May Street",
        "Sunset Boulevard",
        "Suite 109",
        "on 14th street",
        "between 5th and 6th Avenue",
        "Times Square",
        "at 7 World Trade Center",
        "at 1600 Pennsylvania Avenue",
        "JFK Terminal 4",
        "call me on 212-555-0730",
        "at $7.30",
        "rated 4.5 or higher",
        "open 24/7",
        "the second one",
        "Good morning, may I sit in the sun?",
        "Now find me somewhere ten minutes from the station",
    ],
)
def test_other_numbers_and_names_are_not_times(sentence):
    assert found(sentence) == []


@pytest.mark.parametrize(
    "marked",
    [
        "To the station [for 7am].",
        "I must be there [by 7]",
        "Fetch me [at 1:30 tonight].",
        "What would it cost [right now]?",
        "Anything [tomorrow morning]?",
        "Chicago [on the 18th] for two nights",
        "Any slot [next week, mornings only].",
        "Terminal 4 [tomorrow at 7am]",
        "A table for 2 [tomorrow at 7] for 4",
        "A table for 2, [10 am]",
        "A table for 2 [May 5th]",
        "A table for 2 [at 7pm]",
        "Leave [in 20 minutes] from 5 Main St",
        "[At 7] to 12 Elm Street",
        "Stay [from June 12 to June 14]",
        "Call [at 7am London time]",
        "Leave [Friday week] for Rome",
        "Fly [on Friday or Saturday]",
        "A cab [at 7 or 8]",
        "Dinner [7 or 8 pm] for 2",
        "A table for 2 or 3 [tomorrow]",
        "[Early Friday morning] please",
        "Fetch me [1 in the morning]",
        "A table for 2 [in the evening]",
        "A call [at 3pm pacific]",
        "A cab [at 3pm] Central Park",
        "A hotel [on Friday] next to the park",
        "A cab [on Friday] after the show",
        "Out [on the 25th] home [on the 28th]",
        "A table [Thursday 7] for 4",
        "A table [Thursday], 4",
        "Out [on Friday] and back [on Sunday evening]",
    ],
)
def test_a_time_is_found_whole_with_its_preposition(marked):
    expected = [part.partition("]")[0] for part in marked.split("[")[1:]]
    assert found(marked.replace("[", "").replace("]", "")) == expected


def test_a_word_that_changes_the_meaning_stays_with_the_time():
    assert found("any day, but not tomorrow") == ["not tomorrow"]


@pytest.mark.parametrize(
    "phrase",
    ["any day but Monday", "the Friday after", "two Fridays from now", "no later than Monday", "in a day or two"],
)
def test_a_phrase_is_not_cut_down_to_a_part_that_means_something_else(phrase):
    assert found(f"Fly to Rome {phrase}, please") == [phrase]
    assert read_time(phrase, datetime(2026, 6, 10, tzinfo=UTC)).problem
