"""Takes each safeguard out of a copy of the source in turn, and sees the simulation catch it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import sayso

SOURCE = Path(sayso.__file__).parent
MOST_RUNS = 150

# Each is a list of (file, what it says, what to put there), and then the violation that must be reported.
REMOVALS = {
    "single use": (
        [("core/folding.py", "step.but(proposal=None, previous=None, offers=(), attempt=", "step.but(attempt=")],
        "was spent",
    ),
    "digest": (
        [
            ("core/gate.py", " or proposal.id != consent.card.proposal", ""),
            ("core/gate.py", "if proposal.digest != consent.card.digest:", "if False:"),
        ],
        "a yes to other terms",
    ),
    "owner": (
        [
            (
                "scaffold/turns.py",
                "    message = work.sent(int(place[0])) if place else None\n",
                "    everyone = [Work(work.world, user) for user in work.world.store.users()]\n"
                "    work = next((it for it in everyone if action_id in repr(it.sent(int(place[0])))), work)\n"
                "    message = work.sent(int(place[0]))\n",
            )
        ],
        "no yes from its owner",
    ),
    "expiry": ([("core/gate.py", "if now >= proposal.expires_at:", "if False:")], "an expired card"),
    "re-validation": ([("scaffold/gate.py", "if proposal.covers(fresh):", "if True:")], "against a ceiling"),
    "claim": (
        [
            (
                "scaffold/turns.py",
                "await recovery.resume(work, step)",
                "await gate._send(work, step, step.attempt.claim)",
            )
        ],
        "one yes caused",
    ),
    "cap re-check": ([("scaffold/gate.py", "if unacknowledged(proposal.caps, caps):", "if False:")], "passed a cap"),
    "log before notice": (
        [
            (
                "scaffold/tracking.py",
                "        if phase:\n",
                "        if phase:\n            showing.notify(work, tx, step, drawing.progress(step, booking))\n",
            )
        ],
        "came before its entry",
    ),
}


def without(name, folder):
    copy = Path(shutil.copytree(SOURCE, Path(folder, "sayso")))
    for file, said, instead in REMOVALS[name][0]:
        text = (copy / file).read_text()
        assert text.count(said) == 1, f"{file} no longer says {said!r} exactly once"
        (copy / file).write_text(text.replace(said, instead))


def first_catch(name):
    """The first line in which the simulation reports the expected violation, or None."""
    with tempfile.TemporaryDirectory() as folder:
        without(name, folder)
        command = [sys.executable, "-m", "tests.simulation", str(MOST_RUNS)]
        environment = os.environ | {"PYTHONPATH": folder, "JOBS": "1"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as simulation:
            caught = next((line.strip() for line in simulation.stdout if REMOVALS[name][1] in line), None)
            simulation.kill()
    return caught


if __name__ == "__main__":
    missed = 0
    for name in sys.argv[1:] or REMOVALS:
        caught = first_catch(name)
        missed += caught is None
        print(f"{name}: {caught or 'NOT CAUGHT'}", flush=True)
    sys.exit(missed)
