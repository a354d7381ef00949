"""The scripts that make every trained asset and fitted constant."""
