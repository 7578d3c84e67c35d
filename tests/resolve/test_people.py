"""A person's details, read from words. Names and numbers are invented."""

import pytest

from sayso.resolve import names, people
from sayso.resolve.amounts import read_amount


def read(words, *countries):
    return people.checked(people.find_parts(words), countries or ["US"])


@pytest.mark.parametrize(
    ("words", "given", "family"),
    [
        ("Ana Silva, (212) 555-0123", "Ana", "Silva"),
        ("my name is Seán O\u2019Neil and my number is +44 7700 900123", "Seán", "O'Neil"),
        ("Anne-Marie de la Tour anne@example.com", "Anne-Marie", "de la Tour"),
        ("Zoe\u0308 Pen\u0303a", "Zoë", "Peña"),
        ("अनिल शर्मा", "अनिल", "शर्मा"),
        ("Dr. My Pham", "My", "Pham"),
        ("Surname: Okafor Diaz, first name: Ada Grace", "Ada Grace", "Okafor Diaz"),
        ("ana silva", "ana", "silva"),
    ],
)
def test_a_name_is_split_where_there_is_one_way_to_split_it(words, given, family):
    person = read(words).person
    assert (person.given_name, person.family_name) == (given, family)


@pytest.mark.parametrize(
    "name",
    [
        "Tess Ann Rowe",
        "Luis García Soto",
        "Tran Van An",
        "Rowe, Tess",
        "田中 花子",
        "Al Ray Jr",
        "Sukarni",
        "le van an",
    ],
)
def test_a_name_in_doubt_is_kept_whole(name):
    person = read(f"{name}, +1 212 555 0123").person
    assert (person.given_name, person.family_name, person.phone) == (name.replace(",", ""), None, "+12125550123")


def test_the_ways_to_split_a_name_keep_a_particle_with_what_follows_it():
    assert names.ways_to_split("Eva Maria van Dam") == [
        ("Eva Maria", "van Dam"),
        ("Eva", "Maria van Dam"),
        ("Maria van Dam", "Eva"),
    ]


@pytest.mark.parametrize(
    "email", ["d'arcy.lee@example.com", "a+b=c@mail.example.org", "josé@example.com", "o&m@example.com"]
)
def test_an_email_address_is_kept_whole(email):
    assert read(f"Ana Silva <{email}>.").person.email == read(f"Ana Silva, email: {email}.").person.email == email


@pytest.mark.parametrize(
    "phone", ["+1\u00a0212\u2011555\u20110123", "\u202a212\u2013555\u20130123\u202c", "\uff12\uff11\uff12 555 0123"]
)
def test_a_pasted_phone_number_reads_like_a_typed_one(phone):
    assert str(read(f"Ana Silva {phone}").person) == "Ana Silva, +12125550123"


def test_a_phone_number_is_read_in_the_first_country_where_it_is_in_use():
    assert read("020 7946 0958", "US", "GB").person.phone == "+442079460958"
    assert read("212 555 0123", "US", "GB").person.phone == "+12125550123"


@pytest.mark.parametrize(
    ("wrong", "part"),
    [("555 01", "phone"), ("ana@example", "email"), ("03/04/1990", "born_on"), ("passport 12", "passport")],
)
def test_one_wrong_part_costs_none_of_the_others(wrong, part):
    person, problems = read(f"Ms Ana Silva, female, {wrong}")
    assert (str(person), list(problems)) == ("Ms Ana Silva, female", [part])


def test_a_sentence_is_not_taken_for_a_name():
    assert str(read("She is female").person) == "female"
    person, problems = read("she has no surname")
    assert (str(person), list(problems)) == ("", ["name"])


@pytest.mark.parametrize(
    ("words", "amount"), [("2.250 BHD", "2.250 BHD"), ("1,200.500 OMR", "1,200.500 OMR"), ("1.200 euros", "€1,200.00")]
)
def test_three_digits_after_a_point_are_decimals_where_the_currency_has_three(words, amount):
    assert str(read_amount(words, None)) == amount


def test_three_digits_after_a_comma_are_asked_about_where_the_currency_has_three():
    with pytest.raises(ValueError, match=r"2\.250 or 2250 JOD"):
        read_amount("2,250 JOD", None)


@pytest.mark.parametrize(("part", "text"), [("title", "Prof"), ("gender", "F"), ("gender", "")])
def test_a_title_or_gender_that_is_none_of_the_choices_is_never_taken_for_one(part, text):
    person, problems = people.checked({"given_name": "Ana", part: text}, [])
    assert (str(person), list(problems)) == ("Ana", [part])
