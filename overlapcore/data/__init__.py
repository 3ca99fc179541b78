"""Tables: generated, bundled or read from a file, and made ready for a model."""
