"""What a model has learnt, and why it gave an answer."""
