"""Installs borrow their dependencies from this environment, so nothing is downloaded."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the checkout as it stands, committed or not."""
    copy = tmp_path / "source"
    shutil.copytree(CHECKOUT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy)
    return copy


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}


def as_a_wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    return next((source / "dist").glob("*.whl"))


def as_a_git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ("git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=0")
    for step in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        run(*git, *step)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [as_a_wheel, as_a_git_url])
def test_an_installed_copy_books_a_ride(sayso, sandbox, source, tmp_path, packaged):
    fresh = tmp_path / "venv"
    venv.create(fresh, symlinks=True)
    python = fresh / "bin" / "python"
    site = Path(sysconfig.get_path("purelib", "venv", vars={"base": fresh}))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-cache-dir")
    run(python, "-m", "pip", "install", *options, packaged(source), cwd=tmp_path)
    assert files_in(site / "sayso") == files_in(source / "src/sayso")  # templates and migrations too
    shutil.rmtree(source)
    assert Path(run(python, "-c", "import sayso; print(sayso.__file__)", cwd=tmp_path).strip()).is_relative_to(site)

    sayso.command = (fresh / "bin" / "sayso",)
    result = sayso.run("chat", input="/sample\nGet me home\nyes\n")
    assert (result.returncode, result.stderr) == (0, "")
    (booking,) = sandbox.bookings()
    assert booking["id"] in result.stdout
