"""Make the plugins.zip and requirements.txt that install this very copy of airflow-glue-etl on Amazon MWAA.

The zip holds a wheel of the installed package. Making it needs no network, and the same code gives the same bytes.
"""

import argparse
import io
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path

from airflow_glue_etl import __version__
from airflow_glue_etl.cli.commands.init import EXAMPLE, PACKAGE
from airflow_glue_etl.runtime.errors import PermanentError

_NAME = "airflow-glue-etl"
_PLUGINS = "/usr/local/airflow/plugins"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: glue-etl\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default="mwaa", metavar="DIR", help="where to write (default: mwaa/)")
    parser.add_argument(
        "--wheels", type=Path, metavar="DIR", help="add the wheels in DIR, for an environment that cannot reach PyPI"
    )
    parser.add_argument("--force", action="store_true", help="replace files that differ")


def run(arguments: argparse.Namespace) -> int:
    version, wheel = _wheel()
    wheels = {file.name: file.read_bytes() for file in arguments.wheels.glob("*.whl")} if arguments.wheels else {}
    if arguments.wheels and not wheels:
        raise PermanentError(f"{arguments.wheels} holds no wheel. Fill it with `pip download`.")
    wheels[f"{PACKAGE.name}-{version}-py3-none-any.whl"] = wheel
    files = {
        arguments.out / "plugins.zip": _zip(wheels),
        arguments.out / "requirements.txt": f"--find-links {_PLUGINS}\n{_NAME}=={version}\n".encode(),
    }
    for path, content in files.items():
        if not arguments.force and path.exists() and path.read_bytes() != content:
            raise PermanentError(f"{path} exists, and differs. Give --force to replace it, or another --out.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
        print(f"Wrote {path}")
    print("Upload both to the environment's bucket, then select their new versions on the environment.")
    return 0


def _wheel() -> tuple[str, bytes]:
    """Its version, and its content."""
    found = {
        f"{place}/{path.relative_to(folder).as_posix()}": path
        for folder, place in ((PACKAGE, PACKAGE.name), (EXAMPLE, f"{PACKAGE.name}/example"))
        for path in folder.rglob("*")
        if path.is_file() and path.parent.name != "__pycache__"
    }
    files = {name: path.read_bytes() for name, path in sorted(found.items())}
    # PyPI takes no version with a plus, so pip cannot find this one anywhere but in the zip.
    version = f"{__version__}+b{sha256(_zip(files)).hexdigest()[:10]}"
    installed, info = distribution(_NAME), f"{PACKAGE.name}-{version}.dist-info"
    for name in "METADATA", "entry_points.txt", "licenses/LICENSE":
        text = installed.read_text(name) or ""
        if name == "METADATA":
            text = re.sub(r"(?m)^Version: .*", f"Version: {version}", text, count=1)
        files[f"{info}/{name}"] = text.encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [
        f"{name},sha256={urlsafe_b64encode(sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
        for name, content in files.items()
    ]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return version, _zip(files)


def _zip(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, body in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16  # a file that anyone may read
            archive.writestr(member, body, zipfile.ZIP_DEFLATED)
    return content.getvalue()
