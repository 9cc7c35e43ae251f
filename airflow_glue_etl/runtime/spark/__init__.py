"""The built-in job, which runs inside Glue: read, cast, check, seal. It needs Spark and boto3, and nothing else."""
