"""Validation, rejection, explanation, attribution, dating and reproduction."""
