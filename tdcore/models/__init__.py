"""The tangent model, its distances, and one module a classifier."""
