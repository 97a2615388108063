"""Long work that survives being killed: books, subtitles and batches."""
