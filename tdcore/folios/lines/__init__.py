"""Finding lines of writing, following them, and making them straight."""
