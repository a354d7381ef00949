"""A book's own recurring shapes, which stand in for letters where its script cannot be read."""

from tdcore.folios.shapes.cutting import are_shapes
from tdcore.folios.shapes.harvesting import harvest_shapes

__all__ = ["are_shapes", "harvest_shapes"]
