"""Settings, the link, the visitor's tables and jobs."""
