"""Installs what the sandbox needs from apt or Homebrew, if it is missing: Java, PostgreSQL and its JDBC driver."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable

from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.sandbox.redshift.cluster import find_programs
from airflow_glue_etl.sandbox.spark.java import find_java_home, find_jdbc_driver


def is_missing(find: Callable[[], object]) -> bool:
    try:
        return not find()
    except GlueEtlError:
        return True


def missing(packages: dict[Callable[[], object], str]) -> list[str]:
    return [package for find, package in packages.items() if is_missing(find)]


def run(*command: str) -> None:
    print(f"$ {shlex.join(command)}", flush=True)
    if subprocess.run(command).returncode:
        sys.exit("That failed. Install the packages yourself, and try again.")


def install_with_apt() -> None:
    packages = {find_java_home: "Java", find_programs: "postgresql", find_jdbc_driver: "libpostgresql-jdbc-java"}
    if not (wanted := missing(packages)):
        return
    print(f"The sandbox needs {', '.join(wanted)}. Installing with apt.")
    as_root = ["sudo"] if os.geteuid() else []
    run(*as_root, "apt-get", "update", "-qq")
    if "Java" in wanted:
        # Debian 12 has only Java 17, and Debian 13 only 21.
        has_17 = subprocess.check_output(["apt-cache", "search", "--names-only", "^openjdk-17-jre-headless$"])
        wanted[wanted.index("Java")] = f"openjdk-{17 if has_17 else 21}-jre-headless"
    run(*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "-qq", *wanted)


def install_with_homebrew() -> None:
    if wanted := missing({find_java_home: "openjdk@17", find_programs: "postgresql@17"}):
        print(f"The sandbox needs {', '.join(wanted)}. Installing with Homebrew.")
        run("brew", "install", *wanted)


def main() -> None:
    if shutil.which("apt-get"):
        install_with_apt()
    elif shutil.which("brew"):
        install_with_homebrew()
    try:
        find_java_home()
        find_programs()
    except GlueEtlError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
