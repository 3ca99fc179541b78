"""See and handle class overlap and class imbalance."""
