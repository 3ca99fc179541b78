"""What fitted models and tables show: surfaces, projections, planes and measures."""
