"""Runs the real `sayso` command, as a person or a script would."""

import json
import os
import queue
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import httpx2

PATIENCE_SECONDS = 60
"""Only a failing test waits this long."""

MODULE = (sys.executable, "-m", "sayso")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def only(messages, kind):
    (message,) = [message for message in messages if message["kind"] == kind]
    return message


def button(card, role="confirm"):
    return next(action["id"] for action in card["actions"] if action["role"] == role)


def complaint(result):
    """The one sentence that a failed command must leave on stderr."""
    assert result.returncode != 0
    (sentence,) = result.stderr.splitlines()
    return sentence


class Sayso:
    """The command, with a data folder of its own."""

    def __init__(self, home):
        self.home = home
        self.command = MODULE
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SAYSO_")}
        self.env |= {"SAYSO_HOME": str(home), "SAYSO_EMBEDDING_MODEL": "off", "SAYSO_TIMEZONE": "America/New_York"}
        self._started = []

    def run(self, *arguments, input="", **env):
        return subprocess.run(
            [*self.command, *arguments],
            input=input,
            env=self.env | env,
            cwd=self.home.parent,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )

    def start(self, *arguments, stdin=subprocess.PIPE):
        pipe = subprocess.PIPE
        process = subprocess.Popen([*self.command, *arguments], stdin=stdin, stdout=pipe, stderr=pipe, env=self.env)
        self._started.append(process)
        return process

    def chat(self, user="local"):
        return JsonChat(self.start("chat", "--json", "--user", user))

    def sql(self, script):
        with closing(sqlite3.connect(self.home / "sayso.db", timeout=PATIENCE_SECONDS)) as database:
            database.executescript(script)

    def stop_all(self):
        for process in self._started:
            process.kill()
            process.wait()


class JsonChat:
    def __init__(self, process):
        self.process = process
        self._lines = queue.Queue()
        threading.Thread(target=self._pump, daemon=True).start()
        self.opening = self.until_idle()

    def _pump(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(b"null")

    def next(self):
        """None once the output has ended."""
        return json.loads(self._lines.get(timeout=PATIENCE_SECONDS))

    def until_idle(self):
        messages = []
        while (message := self.next()) != {"kind": "idle"}:
            assert message, self.process.stderr.read().decode()
            messages.append(message)
        return messages

    def write(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self.process.stdin.flush()

    def send(self, line):
        self.write(line)
        return self.until_idle()

    def say(self, text, **more):
        return self.send({"text": text, **more})

    def card(self):
        self.say("/sample")
        return only(self.say("Get me home"), "proposal")

    def ending(self):
        """Waits for it to exit by itself, and gives its status, its last messages, and its stderr."""
        return self.process.wait(PATIENCE_SECONDS), list(iter(self.next, None)), self.process.stderr.read().decode()

    def finish(self):
        """Ends the input, and gives the last messages."""
        self.process.stdin.close()
        status, rest, errors = self.ending()
        assert (status, errors) == (0, "")
        return rest


class Sandbox:
    """The provider's side of things."""

    def __init__(self, url):
        self.url = url
        self._client = httpx2.Client(base_url=f"{url}/control", trust_env=False, timeout=PATIENCE_SECONDS)
        self._client.delete("/faults").raise_for_status()
        self._earlier = len(self.writes())

    def arm(self, fault, **details):
        self._client.post("/faults", json={"name": fault, **details}).raise_for_status()

    def bookings(self):
        """Those made since this object was."""
        return [w for w in self.writes()[self._earlier :] if w["operation"] == "create" and w["took_effect"]]

    def close(self):
        self._client.close()

    def writes(self):
        return self._client.get("/ledger").json()["writes"]
