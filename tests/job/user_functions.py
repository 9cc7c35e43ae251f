"""Functions as a user might give them in `transform.function`."""

from pyspark.sql import functions


def enrich(frame):
    names = frame.sparkSession.sql("SELECT * FROM VALUES (1, 'one'), (2, 'two') AS t(id, Name)")
    return frame.select("id", "at").join(names, "id").withColumn("parts", functions.array("id"))


def shout(frame):
    return frame.select("id", functions.udf(lambda text: text.upper())("name").alias("name"))


def forget_to_return(frame):
    frame.select("id")


def crash(frame):
    raise KeyError("rate")


def only_id(frame):
    return frame.select("id")
