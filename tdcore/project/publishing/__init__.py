"""A project's results in the field's own formats. Others import `annotations`, `tei` and `alto`."""
