"""What the command finds out about a pipeline. Nothing here changes anything in AWS, or prints."""
