"""Renew the shipped letters of the simulated teaching corpus: `python -m tools.teaching_corpus`."""

from tdcore.corpus.teaching.alphabet import shipped_file, write_shipped_file

if __name__ == "__main__":
    write_shipped_file()
    print(f"Wrote {shipped_file()}.")
