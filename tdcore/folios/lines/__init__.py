"""Lines of writing: where they are, and which text goes with each.

`finding` finds them, `registration` places a layout's, and `mending` applies a user's changes.
`courses`, `page_ink` and `strips` make them straight. `pairing` gives them their texts.
"""
