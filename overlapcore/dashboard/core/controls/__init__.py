"""Controls and other parts that several pages draw."""
