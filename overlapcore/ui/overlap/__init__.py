"""The parts of the Overlap page."""
