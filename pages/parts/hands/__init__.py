"""The parts of the Hands page."""
