"""Start a project that runs in the sandbox at once. No file is ever overwritten.

Without --sample, the project has an example pipeline, `orders`. With it, the pipeline is drafted from your file:
its columns' types, and a likely key and version. In a project that exists, this adds one more pipeline.
"""

import argparse
import re
import shlex
from pathlib import Path

import yaml

from airflow_glue_etl.config import Source
from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.errors import PermanentError

PACKAGE = Path(__file__).parents[2]
EXAMPLE = PACKAGE / "example" if (PACKAGE / "example").is_dir() else PACKAGE.parent / "dags"
"""The repository's dags/, which a wheel carries inside the package."""

_SHARED = ("glue_pipelines.py", ".airflowignore", "pipelines/defaults.yaml")
_STAGING = "sample_data/acme-etl/.gitkeep"
_RAW = "acme-raw"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=".", metavar="DIR", help="default: this folder")
    parser.add_argument(
        "--sample", type=Path, metavar="FILE", help="a .csv, .json or .parquet file; text may be gzipped"
    )
    parser.add_argument("--name", help="the drafted pipeline's name (default: from the file's)")
    parser.add_argument("--encoding", help="the sample's encoding, such as windows-1252 (default: utf-8)")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.sample and (arguments.name or arguments.encoding):
        raise PermanentError("--name and --encoding describe a sample. Give it with --sample FILE.")
    name = _name(arguments) if arguments.sample else "orders"
    if arguments.sample:
        own = _drafted(arguments.sample, name, arguments.encoding)
    else:
        paths = [EXAMPLE / "pipelines/orders.yaml", *(EXAMPLE / f"sample_data/{_RAW}/orders").glob("*.csv")]
        own = {path.relative_to(EXAMPLE).as_posix(): path.read_bytes() for path in paths}
    dags = arguments.folder / "dags"
    for path in (dags / relative for relative in (*own, f"pipelines/{name}.yml")):
        if path.exists() or path.is_symlink():
            raise PermanentError(f"{path} exists, so nothing was written. Give another folder, or --sample and --name.")

    files = {**{relative: (EXAMPLE / relative).read_bytes() for relative in _SHARED}, _STAGING: b"", **own}
    for relative, content in files.items():
        path = dags / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
            print(f"Wrote {path}")
        except FileExistsError:
            print(f"Kept  {path}")
    enter = "" if arguments.folder == Path() else f"  cd {shlex.quote(str(arguments.folder))}\n"
    check = f"Check the types and the key in {dags / 'pipelines' / name}.yaml. " if arguments.sample else ""
    print(f"\n{check}Run it on this machine:\n{enter}  glue-etl sandbox run -- airflow dags test {name}")
    return 0


def _name(arguments: argparse.Namespace) -> str:
    # A date at the end of a file's name belongs to the delivery.
    stem = re.sub(r"(_\d+)+$", "", normalise_name(arguments.sample.name.lstrip(".").partition(".")[0]))
    name: str = arguments.name or (stem if stem.isascii() and stem[:1].isalpha() else "sample")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name) or name.lower() == "defaults":
        raise PermanentError(f"{name!r} cannot name a pipeline. Give a --name of letters, digits, _ and -.")
    return name


def _drafted(sample: Path, name: str, encoding: str | None) -> dict[str, bytes]:
    from airflow_glue_etl.cli.inspection.draft import draft  # pyarrow is slow to import

    source = {"path": f"s3://{_RAW}/{name}/", **({"encoding": encoding} if encoding else {})}
    try:
        options = Source.model_validate(source).read_options
    except ValueError:
        raise PermanentError(f"{encoding!r} is not an encoding such as utf-8, utf-16 or windows-1252.") from None
    found = draft(sample, name.lower(), options)
    target: dict[str, object] = {"table": f"analytics.{name.lower().replace('-', '_')}"}
    if found.key:
        target |= {"key": found.key, **({"version": found.version} if found.version else {})}
        doubt = "Check `key`: of the rows that share it, the table keeps one."
    else:
        target["mode"] = "append"
        doubt = "No column looked like a key, so rows are appended. To upsert, put a `key` in place of `mode`."
    values = {"source": {**source, "format": found.format}, "columns": found.columns, "target": target}
    comment = f'# Drafted from a sample of {found.rows:,} rows. It runs on demand until you add `schedule: "@hourly"`.'
    text = f"{comment}\n# {doubt}\n{yaml.safe_dump(values, sort_keys=False, allow_unicode=True)}"
    # A load passes over a file whose name begins with _ or a dot.
    copy = f"sample_data/{_RAW}/{name}/{sample.name.lstrip('_.') or name}"
    return {f"pipelines/{name}.yaml": text.encode(), copy: sample.read_bytes()}
