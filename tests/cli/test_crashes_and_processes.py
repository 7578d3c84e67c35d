import json

from tests.cli.driving import button, only, wait_until


def refuse_to_log(kind):
    return (
        f"CREATE TRIGGER full BEFORE INSERT ON log WHEN NEW.kind = '{kind}' BEGIN SELECT RAISE(ABORT, 'no room'); END"
    )


def test_a_kill_after_the_provider_accepts_makes_one_booking_told_once(sayso, sandbox):
    chat = sayso.chat()
    chat.card()
    sandbox.arm("hang")
    chat.write({"text": "yes"})
    wait_until(sandbox.bookings)
    chat.process.kill()
    assert chat.ending()[1] == []

    chat = sayso.chat()
    (booking,) = sandbox.bookings()
    assert booking["id"] in only(chat.opening, "receipt")["text"]
    after = chat.finish()

    chat = sayso.chat()
    after += chat.opening + chat.finish()
    assert not [message for message in after if message["kind"] != "notice" or "unknown" in message["text"]]
    assert sandbox.bookings() == [booking]
    (plan,) = json.loads(sayso.run("plans", "--json").stdout)
    assert plan["steps"][0]["reference"] == booking["id"]
    assert "stopped before it had logged the answer" in sayso.run("why", plan["id"]).stdout


def test_a_second_chat_takes_over_the_conversation_and_then_the_work(sayso, sandbox):
    first = sayso.chat()
    card = first.card()
    second = sayso.chat()
    status, last, errors = first.ending()
    assert status != 0
    assert "another window" in only(last, "error")["text"]
    assert errors == "sayso: This conversation has moved to another window.\n"
    only(second.send({"press": button(card)}), "receipt")
    assert len(sandbox.bookings()) == 1


def test_two_users_chat_from_two_processes_and_cannot_press_each_others_cards(sayso, sandbox):
    ana, ben = sayso.chat("ana"), sayso.chat("ben")
    hers, his = ana.card(), ben.card()
    only(ben.send({"press": button(hers)}), "error")
    assert sandbox.bookings() == []
    assert only(ben.send({"press": button(his)}), "receipt")["plan"] == his["plan"]
    assert only(ana.say("yes"), "receipt")["plan"] == hers["plan"]
    assert len(sandbox.bookings()) == 2


def test_a_log_that_cannot_be_written_is_one_clear_error_and_books_nothing(sayso, sandbox):
    chat = sayso.chat()
    chat.card()
    sayso.sql(refuse_to_log("message.received"))
    (error,) = chat.say("yes")
    assert (error["kind"], "no room" in error["text"]) == ("error", True)

    # This time the yes is accepted, and it is the runner that cannot go on.
    sayso.sql(f"DROP TRIGGER full; {refuse_to_log('gate.claimed')}")
    chat.write({"text": "yes"})
    status, (error,), errors = chat.ending()
    assert (status, error["kind"], "no room" in error["text"]) == (1, "error", True)
    assert len(errors.splitlines()) == 1
    assert sandbox.bookings() == []
