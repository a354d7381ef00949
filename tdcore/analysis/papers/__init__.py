"""The two papers' experiments, run again and judged against their published figures.

Others may import `reproduction` (`PAPERS`, `reproduce`) and the types in `results`.
"""
