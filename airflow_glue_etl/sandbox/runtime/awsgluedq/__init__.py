"""Refuses the import of Glue's Data Quality library, which would otherwise look like a missing package."""

raise ImportError(
    "The sandbox does not emulate awsgluedq, Glue's Data Quality library. Run this job on AWS, or take that step "
    "out of the script and state its rules under `quality` in the pipeline's file.",
    name="awsgluedq",
)
