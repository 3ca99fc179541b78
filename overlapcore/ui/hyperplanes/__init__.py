"""The parts of the Hyperplanes page."""
