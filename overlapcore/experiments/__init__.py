"""Cross-validated comparisons, and the experiments of the two papers."""
