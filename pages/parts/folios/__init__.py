"""The parts of the Folios page."""
