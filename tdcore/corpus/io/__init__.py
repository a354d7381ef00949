"""Reading folders, zips and tables of letters. Others import `reader`, `files` and `tables`."""
