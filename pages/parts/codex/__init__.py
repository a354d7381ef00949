"""The parts of the Codex page."""
