"""Reading folders, zips and tables of letters.

Others may import `reader`, `files`, `tables`, `workbooks`, `columns`, `describing` and `matching`.
"""
