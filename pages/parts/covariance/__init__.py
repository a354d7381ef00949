"""The parts of the Covariance page."""
