"""What classifiers train with: optimisers, batches, held-out parts and distorted copies."""
