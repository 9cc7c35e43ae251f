"""What lies under a `target.path`: folders of Parquet that never change, and versions that say which of them count."""

from dataclasses import dataclass, field

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import SourceFile, decode, encode
from airflow_glue_etl.runtime.store.table_rules import TableRules

_FORMAT_VERSION = 2


@dataclass(frozen=True)
class DataFolder:
    files: list[str]
    rows: int


@dataclass(frozen=True)
class KeptFile:
    """A source file whose rows are kept, for the table itself or for pipelines downstream."""

    file: SourceFile
    """With the `delivery` that its rows carry."""
    batch: int
    """The number of the batch that read it last."""
    folder: str | None
    """None if that batch had no rows."""
    quarantined: int = 0
    """How many of its rows were set aside."""


@dataclass(frozen=True)
class TableVersion:
    """The whole table after one batch, whose id it shares."""

    id: str
    owner: str
    """The staging folder of the pipeline that writes here."""
    columns: dict[str, str] = field(default_factory=dict)
    """Redshift types. A folder that is older than a column lacks it."""
    stored_types: dict[str, str] = field(default_factory=dict)
    """The same and the bookkeeping columns, as Spark and the catalog spell them."""
    held: list[KeptFile] = field(default_factory=list)
    table: list[str] = field(default_factory=list)
    """The folders whose rows are the table's."""
    folders: dict[str, DataFolder] = field(default_factory=dict)
    """Those of `held` and of `table`, by URL."""
    location: str | None = None
    """For the catalog: the table's only folder, or a folder with a list of its files. None until there are rows."""
    counts: dict[str, int] = field(default_factory=dict)
    blank: list[str] = field(default_factory=list)
    """The columns that have had no value yet, and so no type. Format version 1 lacks this and what follows."""
    rules: TableRules | None = None
    remade: int = 0
    """The number of the last batch that made the rows again, which a pipeline downstream must then do too."""
    last_dropped: int = 0
    """The number of the last batch that brought a snapshot which is no longer held."""

    def check_owner(self, root: str, path: str) -> None:
        if self.owner != root:
            raise PermanentError(
                f"{path} is written by the pipeline whose staging folder is {self.owner}. "
                "Give this one a target.path of its own."
            )


class TableVersions:
    def __init__(self, objects: Objects, path: str) -> None:
        self.objects, self.path = objects, path
        self.data = f"{path}data/"
        self._folder = f"{path}_versions/"

    @property
    def reset_advice(self) -> str:
        """For a pipeline that has read batches before, and finds no version here."""
        return f'{self.path} lacks the rows read so far. Run with {{"bookmark": "reset"}} to read them again.'

    def listing(self) -> dict[str, float | None]:
        """Each version's id, oldest first, with the time when it was published."""
        times = {item.url.removeprefix(self._folder): item.modified for item in self.objects.list(self._folder)}
        ids = (name.removesuffix(".json") for name in times if name.endswith(".json"))
        return {version_id: times.get(f"{version_id}.published") for version_id in ids}

    def sealed(self, store: Store) -> dict[str, float | None]:
        """The listing without what a job left that died before it sealed its batch. That counts for nothing."""
        listing, batches = self.listing(), set(store.batch_ids())
        if others := [version_id for version_id, time in listing.items() if time or version_id not in batches]:
            self.read(others[-1]).check_owner(store.root, self.path)
        return {version_id: time for version_id, time in listing.items() if time or version_id in batches}

    def published(self) -> TableVersion | None:
        ids = [version_id for version_id, time in self.listing().items() if time]
        return self.read(ids[-1]) if ids else None

    def read(self, version_id: str) -> TableVersion:
        url = f"{self._folder}{version_id}.json"
        fields = decode(self.objects.read(url), url, _FORMAT_VERSION)
        fields["held"] = [KeptFile(**{**held, "file": SourceFile(**held["file"])}) for held in fields["held"]]
        fields["folders"] = {name: DataFolder(**folder) for name, folder in fields["folders"].items()}
        return TableVersion(**{**fields, "rules": fields.get("rules") and TableRules(**fields["rules"])})

    def write(self, version: TableVersion) -> None:
        self.objects.write(f"{self._folder}{version.id}.json", encode(vars(version), _FORMAT_VERSION))

    def mark_published(self, version_id: str) -> None:
        """A mark for each version, and not one pointer, so that a slow task cannot turn the table back."""
        self.objects.write(f"{self._folder}{version_id}.published", b"")

    def remove(self, version_ids: list[str]) -> None:
        urls = (f"{self._folder}{version_id}.{end}" for version_id in version_ids for end in ("published", "json"))
        self.objects.delete(self._folder, urls)
