"""All that only the Papers page needs. Only ``pages/papers.py`` imports it."""
