"""Reads a Glue script, without running it, for what would silently defeat its bookmark."""

import ast
from collections.abc import Iterator
from pathlib import Path

from airflow_glue_etl.config.problems import Problem

_READERS = ("create_dynamic_frame", "create_data_frame", "getSource")
# Where `transformation_ctx` stands among each reader's positional arguments.
_CONTEXT_POSITIONS = {"from_catalog": 3, "from_options": 4, "getSource": 2}


def script_problems(file: Path, bookmarked: bool) -> tuple[list[Problem], list[Problem]]:
    """Errors, and warnings: reads that are untracked beside one that is tracked, which may be meant as look-ups."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, RecursionError) as error:
        return [Problem(file, getattr(error, "lineno", None) or 1, "", f"is not valid Python: {error.args[0]}")], []
    if not bookmarked:
        return [], []
    calls = [(ast.unparse(node.func), node) for node in ast.walk(tree) if isinstance(node, ast.Call)]
    reads = [(name, call) for name, call in calls if _is_glue_read(name)]
    untracked = [
        Problem(file, call.lineno, name, "has no transformation_ctx, so each run reads all of it again")
        for name, call in reads
        if not _has_context(name, call)
    ]
    any_tracked = len(untracked) < len(reads)
    untracked += [
        Problem(file, node.lineno, ast.unparse(node), "is not bookmarked; read with create_dynamic_frame instead")
        for node in _spark_reads(tree)
    ]
    jobs = _job_names(tree)
    errors = [
        Problem(file, 1, f"job.{method}", f"is never called, so {effect}")
        for method, effect in (("init", "the bookmark is not loaded"), ("commit", "the bookmark never moves"))
        if not any(f"{job}.{method}" == name for job in jobs for name, _ in calls)
    ]
    return (errors, untracked) if any_tracked else (errors + untracked, [])


def _is_glue_read(name: str) -> bool:
    owner, _, method = name.rpartition(".")
    if method in ("from_catalog", "from_options"):
        return owner.endswith(_READERS)
    return method == "getSource" or (method.startswith(_READERS) and method.endswith(("_catalog", "_options")))


def _has_context(name: str, call: ast.Call) -> bool:
    position = next(position for ending, position in _CONTEXT_POSITIONS.items() if name.endswith(ending))
    given = [word.value for word in call.keywords if word.arg in ("transformation_ctx", None)]  # None is **options
    return any(not isinstance(value, ast.Constant) or value.value for value in given + call.args[position:][:1])


def _spark_reads(tree: ast.AST) -> Iterator[ast.Attribute]:
    """`spark.read.csv(...)` and its like. A file's `read` is called, so it has no attribute of its own."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Attribute) and node.value.attr == "read":
            yield node.value


def _job_names(tree: ast.AST) -> set[str]:
    """What the script calls its Job, so that a database connection's `commit` is not taken for the job's."""
    aliases = [node for node in ast.walk(tree) if isinstance(node, ast.alias) and node.name == "Job"]
    classes = {"Job", *(alias.asname for alias in aliases)}
    names = {"job"}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Assign | ast.AnnAssign)
            and isinstance(node.value, ast.Call)
            and ast.unparse(node.value.func).rpartition(".")[2] in classes
        ):
            names.update(map(ast.unparse, node.targets if isinstance(node, ast.Assign) else [node.target]))
    return names
