"""`make test` runs several workers, which give up unless they all collect the same test ids."""

import ast
from pathlib import Path


def _run_at_collection(module):
    for statement in module.body:
        for part in statement.decorator_list if isinstance(statement, ast.FunctionDef) else [statement]:
            yield from ast.walk(part)


def test_no_parameter_is_a_gzip_file_that_holds_the_time():
    """Its bytes would be part of a test's id."""
    timed = [
        f"{path.name}:{call.lineno}"
        for path in Path(__file__).parent.rglob("*.py")
        for call in _run_at_collection(ast.parse(path.read_text()))
        if isinstance(call, ast.Call)
        and ast.unparse(call.func) == "gzip.compress"
        and "mtime" not in {keyword.arg for keyword in call.keywords}
    ]
    assert timed == []
