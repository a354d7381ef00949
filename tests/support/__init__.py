"""What tests and benchmarks share: simulated material, scoring and a served app."""
