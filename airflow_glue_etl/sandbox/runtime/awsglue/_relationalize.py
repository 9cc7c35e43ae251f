"""Turns a nested frame into flat ones that join by generated keys."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, MapType

from ._columns import leaves, quote
from ._support import Unsupported

_KEY = "_sandbox_key"


def flat_frames(frame: DataFrame, root: str, name: str) -> dict[str, DataFrame]:
    """The frame under `name`, and a frame for each array at any depth, under `<root>_<the array's path>`."""
    flat = frame.select(*(value.alias(".".join(names)) for names, value in leaves(frame.schema)))
    if maps := [field.name for field in flat.schema if isinstance(field.dataType, MapType)]:
        raise Unsupported(f"Relationalize of the map {', '.join(maps)}")
    arrays = [field.name for field in flat.schema if isinstance(field.dataType, ArrayType)]
    if not arrays:
        return {name: flat}
    number = F.row_number().over(Window.orderBy(F.monotonically_increasing_id())).cast("long")
    # Computed again for each frame, the keys could fall on other rows.
    keyed = flat.withColumn(_KEY, number).localCheckpoint()
    frames = {name: keyed.withColumns(dict.fromkeys(arrays, F.col(_KEY))).drop(_KEY)}
    for path in arrays:
        items = keyed.select(F.col(_KEY).alias("id"), F.posexplode_outer(quote(path)).alias("index", f"{path}.val"))
        frames |= flat_frames(items, root, f"{root}_{path}")
    return frames
