"""Streamlit pieces that pages share, and the bulky pieces of single pages."""
