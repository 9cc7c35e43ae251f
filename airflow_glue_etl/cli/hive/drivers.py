"""Opens a metastore's database. No error from here or from inside shows the password."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import create_engine, inspect
from sqlalchemy.engine import URL, Connection, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import NullPool

from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError

PASSWORD_VARIABLE = "HIVE_METASTORE_PASSWORD"
EXAMPLE = "mysql+pymysql://hive@db.example.com:3306/metastore"


def _parse(text: str) -> URL:
    if text.startswith(("thrift:", "jdbc:")):
        raise PermanentError(f"Give the metastore's own database as SQLAlchemy names it, such as {EXAMPLE}.")
    if text.count("@") > 1:  # the rest of the password would be taken for the host, which errors quote
        raise PermanentError("The URL has more than one @. In a user or password, write it as %40.")
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise PermanentError(f"The URL cannot be read. It takes the form {EXAMPLE}.") from None
    if url.get_backend_name() == "sqlite":
        if not os.path.isfile(url.database or ""):
            raise PermanentError(f"There is no file {url.database}.")
        return url
    return url.set(password=url.password or os.environ.get(PASSWORD_VARIABLE))


@contextmanager
def open_metastore(text: str) -> Iterator[Connection]:
    url = _parse(text)
    try:
        # With no transaction, a long import holds no lock or snapshot in a metastore that is in use.
        engine = create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT")
    except (ArgumentError, ImportError) as error:
        raise PermanentError(
            f"There is no driver for {url.drivername}: {error}. Install one and name it in the URL, "
            "as in mysql+pymysql:// or postgresql+psycopg2://."
        ) from None
    try:
        with engine.connect() as connection:
            if not inspect(connection).has_table("DBS"):
                raise PermanentError(f"The database {url.database} is not a Hive metastore: it has no table DBS.")
            yield connection
    except DBAPIError as error:
        reason = str(error.orig).strip()
        for password in filter(None, (url.password, url.query.get("password"))):
            reason = reason.replace(str(password), "***")
        raise GlueEtlError(f"The metastore cannot be read: {reason}") from None
