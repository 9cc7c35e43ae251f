"""What a pipeline keeps in S3: its journal, its batches and its notes."""
