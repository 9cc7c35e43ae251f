"""The settings that decide a table's rows, and what follows when they change."""

from __future__ import annotations

from dataclasses import dataclass, field

RESET = '{"bookmark": "reset"}'
ACCEPT = '{"accept": true}'
_ACCEPT = f"If that is right, run again with {ACCEPT}"
SNAPSHOT_ADVICE = f"{_ACCEPT}; if not, remove that snapshot, or deliver a newer one in its place."

_SETTINGS = {"key": "target.key", "mode": "target.mode", "version": "target.version", "recipe": "the transform"}
RESHAPING = {_SETTINGS["key"], _SETTINGS["mode"]}
_CARRIED_OVER = {("upsert", "snapshot"), ("snapshot", "upsert"), ("upsert", "scd2"), ("snapshot", "scd2")}


@dataclass(frozen=True)
class TableRules:
    key: list[str] = field(default_factory=list)
    mode: str = "upsert"
    version: str | None = None
    recipe: str = ""
    """A hash of what else shapes the rows: the transform, `delete_when` and `insert_only`."""

    def changes(self, stored: TableRules | None) -> list[str]:
        """The settings that differ from those that made the stored rows."""
        return [name for each, name in _SETTINGS.items() if stored and getattr(self, each) != getattr(stored, each)]

    def conflict(self, stored: TableRules | None) -> str | None:
        """The change, if any, under which new rows cannot join the stored ones."""
        if stored is None:
            return None
        if self.mode != stored.mode and (stored.mode, self.mode) not in _CARRIED_OVER:
            return f"target.mode was {stored.mode} and is now {self.mode}"
        if self.key != stored.key:
            return f"target.key was ({', '.join(stored.key)}) and is now ({', '.join(self.key)})"
        if self.version != stored.version and stored.mode == "scd2":
            return f"target.version was {stored.version or 'not set'} and is now {self.version or 'not set'}"
        return None


def loads_corrections(on_rewrite: str | None, mode: str) -> bool:
    """Whether a rewrite that is loaded under these settings replaces its earlier version."""
    return on_rewrite == "correction" if on_rewrite else mode == "append"


def shrink_message(table: str, mode: str) -> str:
    """For a load that deletes more rows than it leaves of those that were stored."""
    if mode == "snapshot":
        return f"The newest snapshot would delete over half of {table}. {SNAPSHOT_ADVICE}"
    return (
        f"Making the rows again would delete over half of {table}. {_ACCEPT}; if not, put the settings or the "
        f"files right, and run with {RESET}."
    )


def conflict_message(table: str, conflict: str) -> str:
    return (
        f"The rows of {table} were made by other rules: {conflict}. Change it back, or run with {RESET} to make the "
        "rows again from the source."
    )


def mixed_message(table: str, changes: list[str], reset: str = RESET) -> str:
    return (
        f"Stored rows of {table} were made by other rules: {' and '.join(changes)} changed since. "
        f"Run with {reset} to make them again."
    )


def rewrite_message(url: str, mode: str) -> str:
    finding = "lacks rows that were loaded from it" if mode == "append" else "would undo what a later file set"
    return (
        f"{url} has new content, which {finding}. Set source.on_rewrite to correction if it replaces that file's rows "
        "in their place in the order, or to new_delivery if it only has the same name."
    )
