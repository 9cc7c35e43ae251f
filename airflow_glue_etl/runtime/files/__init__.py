"""What can be told about a delivered file without Spark. Standard library only, so that every reader shares it."""
