"""Quality gates: suites, scores and results. Only `engine`, which checks the rows, needs Spark."""
