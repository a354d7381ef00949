"""From page photographs to letters: transcriptions, lines, alignment and spotting."""
