"""What one file shows of its columns, read as a load would read it."""

from dataclasses import dataclass
from functools import reduce
from io import BytesIO

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.blocks import Block, Extent, FileFault, Piece
from airflow_glue_etl.runtime.ingest.guess import Guess, Guesser, joined
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.share import read_blocks
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.records import SourceFile

MAX_SAMPLE_BYTES = 50 * 10**6


@dataclass(frozen=True)
class Sample:
    guesses: dict[str, Guess | None]
    """Empty if the file has no rows."""
    blocks: list[Block]


def read_sample(content: bytes, url: str, spec: JobSpec) -> Sample:
    rules, piece = Rules(spec, "", ""), Piece(SourceFile(url, "", len(content), 0, 0, url, 0))
    try:
        blocks = [block for block in read_blocks(BytesIO(content), piece, rules, Extent()) if len(block.rows)]
    except FileFault as fault:
        raise DataError(fault.about(url)) from None
    guesses: dict[str, Guess | None] = {}
    for block in blocks:
        for name, parts in block.columns.items():
            guesses[name] = reduce(joined, map(Guesser(spec.options, rules.role(name)).first, parts), guesses.get(name))
    return Sample(guesses, blocks)
