"""Results in, pictures and figures out. Nothing here computes a result or imports Streamlit.

`style`, `pictures`, `export` and `printing` serve every figure. Each other module or package draws
one subject, and pages and commands may import any of them.
"""
