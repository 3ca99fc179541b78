"""Speed, memory and accuracy targets. ``python -m benchmarks`` measures them all."""
