"""Version 1 of the model file, which went by the names of classes, restated as version 2."""

from typing import Any

_KINDS = {
    "Recogniser": "recogniser",
    "RejectRule": "reject-rule",
    "TDNeuronClassifier": "td-neuron",
    "HSSClassifier": "hss",
    "TangentNeighborsClassifier": "nearest",
    "KernelDensityClassifier": "kernel",
    "MixtureDensityClassifier": "mixture",
    "LocalTangentClassifier": "local-tangent",
    "DiaboloClassifier": "diabolo",
    "TDNetworkClassifier": "td-network",
    "PixelSpace": "pixel-space",
    "StrokeSpace": "stroke-space",
    "View": "view",
    "References": "references",
    "DiagonalCovariance": "diagonal-covariance",
    "FullCovariance": "full-covariance",
    "N1Covariance": "n1-covariance",
    "N2Covariance": "n2-covariance",
    "TangentCovariance": "tangent-covariance",
}
_SHIFTS = [[[1, 0, x / 32], [0, 1, y / 32]] for x, y in ((1, 1), (-1, 1), (1, -1), (-1, -1))]
_UNWRITTEN: dict[str, dict[str, Any]] = {
    "stroke-space": {"descriptor": "strokes-1", "votes": _SHIFTS},
    "local-tangent": {"descriptor": "fine-strokes-1"},
}
"""What version 1 left to the code."""


def upgrade(node: Any) -> Any:
    """A part of a version 1 description, as version 2 writes it."""
    if isinstance(node, list):
        return [upgrade(member) for member in node]
    if not isinstance(node, dict):
        return node
    node = {key: upgrade(member) for key, member in node.items()}
    name = node.get("estimator") or node.get("record")
    if not isinstance(name, str):
        return node
    fields = {key.rstrip("_"): value for key, value in (node.get("fit") or node["fields"]).items()}
    if "owners" in fields:
        fields["model_classes"] = fields.pop("owners")
    if "ink_version" in fields:
        fields["normaliser"] = f"ink-{fields.pop('ink_version')}"
    fields |= _UNWRITTEN.get(_KINDS[name], {})
    return {"kind": _KINDS[name], "settings": node.get("settings", {}), "fields": fields}
