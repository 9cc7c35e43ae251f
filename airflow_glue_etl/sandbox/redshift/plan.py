"""What a Redshift statement becomes."""

from dataclasses import dataclass, field

from .copy_options import Copy


@dataclass
class PostgresPlan:
    verb: str
    sql: str = ""
    # Run after `sql`, in its transaction, unless IF NOT EXISTS found the table.
    follow_ups: list[str] = field(default_factory=list)
    # The command's name, if Redshift refuses it inside a transaction.
    outside_transaction: str = ""
    # The dotted names of the tables and views that it reads or writes.
    relations: list[list[str]] = field(default_factory=list)
    copy: Copy | None = None
