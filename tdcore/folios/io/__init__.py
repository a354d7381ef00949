"""Where pages come from and go to: folders, ALTO, PAGE, PDF and IIIF.

Others import `sources` or `discovery` to find pages, `choosing` to pick among them,
`transcriptions` to read a layout, and `harvest_folder`, `alto_export` and `xml_writing` to write.
"""
