"""What runs the pages.

Pages use `state` (the view and its address), `jobs` (long work), `workspace` (whose files these
are), `downloads.large_download` and `frame.panel`. `app.py` uses `frame` and `server`.
"""
