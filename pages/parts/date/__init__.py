"""The parts of the Date and attribute page."""
