"""Models explained in pictures and words, for teaching.

Others may import `naming` (what a tangent changes), `nearest` (a letter beside a model),
`handwriting` (a letter from the pad), `sketch` (a quick alphabet), `structures` (the covariance
structures compared) and `watching` (a training run as frames).
"""
