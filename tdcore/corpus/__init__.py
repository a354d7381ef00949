"""Letters and their metadata: readers, dates, data sets and the project file."""
