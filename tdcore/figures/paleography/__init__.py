"""Figures for dating, attribution and the comparison of hands, and the report."""
