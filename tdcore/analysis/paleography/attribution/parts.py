"""A query whose hand changes, as one query for each hand."""

from dataclasses import replace

from tdcore.analysis.paleography.codex.mixed import split_hands
from tdcore.analysis.paleography.queries import Query


def query_parts(query: Query) -> list[Query]:
    """Each hand's share of a query, named after where it lies. Empty if one hand wrote it all."""
    table = query.corpus.table
    if table["line"].iloc[query.rows].isna().all():
        return []
    parts = split_hands(query.corpus.take(query.rows))
    return [
        replace(
            query,
            name=f"{query.name}, {part.label}",
            rows=query.rows[part.rows],
            labels=query.labels[part.rows],
        )
        for part in parts
        if len(parts) > 1
    ]
