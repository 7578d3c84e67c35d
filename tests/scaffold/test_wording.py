"""The scaffold's messages are worded in `render/`, so that there is one place to look."""

import ast
import re
from pathlib import Path

import sayso
from sayso.scaffold.render.commands import HELP
from sayso.scaffold.render.text import some
from sayso.scaffold.turns.slash_commands import COMMANDS

SOURCE = Path(sayso.__file__).parent
SENTENCE = re.compile(r"\w+ [\w{].*[.?!]$")


def sentences_in(node):
    """Yield the sentences in some code, but for its docstrings, errors and lines for the operator's log."""
    is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_an_error = isinstance(node, ast.Raise) or (isinstance(node, ast.ClassDef) and node.name.endswith("Error"))
    is_logging = isinstance(node, ast.Call) and ast.unparse(node.func).startswith("logger.")
    if is_a_docstring or is_an_error or is_logging:
        return
    if isinstance(node, ast.JoinedStr | ast.Constant):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
        yield from [text] if SENTENCE.search(text) else []
        return
    for child in ast.iter_child_nodes(node):
        yield from sentences_in(child)


def test_no_sentence_but_an_errors_is_worded_outside_render():
    files = [*(SOURCE / "scaffold").rglob("*.py"), *(SOURCE / "core").glob("*.py")]
    found = {path: list(sentences_in(ast.parse(path.read_text(encoding="utf-8")))) for path in files}
    assert found[SOURCE / "scaffold/render/replies.py"]
    assert {path.name: said for path, said in found.items() if said and "render" not in path.parts} == {}


def test_every_slash_command_has_a_line_of_help():
    assert list(HELP) == list(COMMANDS)


def test_waiting_steps_with_one_name_are_counted_and_not_repeated():
    assert some(["ride", "rule", "rule", "rule", "rule"]) == "ride; rule (4 of them)"
    assert some(["rule", "rule", "ride", "stay", "table"]) == "stay; table; 3 more"
