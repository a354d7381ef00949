"""The parts of the Errors and rejects page."""
