"""The live plot: its scenes, its socket and its scripts."""
