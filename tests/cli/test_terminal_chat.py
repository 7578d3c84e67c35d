import io

import pexpect
import pytest

from tests.cli.driving import PATIENCE_SECONDS

UP = "\x1b[A"


@pytest.fixture
def terminal(sayso):
    opened = []

    def open_terminal(**env):
        program, *arguments = sayso.command
        env = sayso.env | {"TERM": "xterm-256color"} | env
        screen = pexpect.spawn(
            program, [*arguments, "chat"], env=env, encoding="utf-8", dimensions=(50, 100), timeout=PATIENCE_SECONDS
        )
        screen.logfile_read = io.StringIO()
        screen.delaybeforesend = None
        opened.append(screen)
        screen.expect_exact("❯")  # noqa: RUF001
        return screen

    yield open_terminal
    for screen in opened:
        screen.close(force=True)


def status_at_exit(screen):
    screen.expect(pexpect.EOF)
    assert "Traceback" not in screen.logfile_read.getvalue()
    return screen.wait()


def test_a_person_books_a_ride_and_a_notice_leaves_their_typing_whole(terminal, sandbox):
    screen = terminal()
    screen.send("/sample\rGet me home\r")
    screen.expect_exact("SANDBOX")
    screen.expect_exact("(Book for $")
    screen.send("yes\r/pla")
    screen.expect_exact("Reference")
    screen.expect_exact("•")
    screen.send("ns\r")
    screen.expect_exact("Your latest plans")
    screen.sendcontrol("d")
    assert status_at_exit(screen) == 0
    assert len(sandbox.bookings()) == 1


def test_what_is_typed_ahead_of_a_card_does_not_confirm_it(terminal, sandbox):
    screen = terminal(NO_COLOR="1")
    sandbox.arm("slow", times=1, seconds=1)
    screen.send("/sample\rGet me home\r/confirm\r/conf")
    screen.expect_exact("no card here")
    screen.expect_exact("Working")
    screen.expect_exact("(Book for $")
    screen.send("irm\r")
    screen.expect_exact("only just appeared")
    assert sandbox.bookings() == []

    screen.send("/confirm\r/quit\r")
    screen.expect_exact("Reference")
    assert status_at_exit(screen) == 0
    assert len(sandbox.bookings()) == 1
    assert "36m" not in screen.logfile_read.getvalue()  # cyan


def test_history_survives_a_restart_and_is_not_on_disk_in_plain_text(sayso, terminal):
    sayso.run("chat", input="/zanzibar\n")
    screen = terminal()
    screen.send(UP)
    screen.expect_exact("/zanzibar")
    screen.sendcontrol("c")
    assert status_at_exit(screen) == 0
    assert (sayso.home / "sayso.db").stat().st_size
    assert not [path for path in sayso.home.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]


def test_commands_are_completed_and_a_second_window_takes_over(sayso, terminal):
    screen = terminal()
    screen.send("/sam")
    screen.expect_exact("Be a sample person")
    screen.send("\t\r")
    screen.expect_exact("Alex Sample")
    sayso.chat()
    screen.expect_exact("moved to another window")
    assert status_at_exit(screen) != 0


def test_a_secret_is_in_no_transcript_history_or_export(sayso, terminal):
    piped = sayso.run("chat", input="/key nobody S3cr3t-1\n").stdout
    screen = terminal()
    screen.send("/calendar S3cr3t-2\r")
    screen.expect_exact("not one whole")
    screen.send(UP + "\r")
    screen.expect_exact("/calendar [hidden]")
    screen.sendcontrol("d")
    assert status_at_exit(screen) == 0
    exported = sayso.run("log", "export").stdout + sayso.run("user", "export", "local").stdout
    assert "> /key [hidden]" in piped and "/calendar [hidden]" in exported
    assert "S3cr3t" not in piped + screen.before + exported
