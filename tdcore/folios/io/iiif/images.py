"""Which addresses to try for a page's image, under Image API 1, 2 or 3, the best first."""

import math
import re
from collections.abc import Iterator

from tdcore.folios.io.iiif.manifest import Node, count_of, id_of, nodes

USEFUL_SIDE = 5000
"""Pixels on the longer side past which a page shows no more of its writing."""

_SMALLER_WIDTHS = (3000, 2000, 1500, 1000)  # for a server that caps the size and does not say so
_THUMBNAIL_WIDTH = 200


def service_of(image: Node) -> Node:
    """An image's Image API service; or nothing, if its own address already cuts or turns it."""
    services = [each for each in nodes(image.get("service")) if id_of(each)]
    named = [each for each in services if re.search(r"image|level", _claims(each), re.IGNORECASE)]
    service = next(iter(named or services), {})
    request = re.fullmatch(
        rf"{re.escape(_base(service))}/([^/]+)/[^/]+/([^/]+)/[^/]+", id_of(image)
    )
    return {} if request and request.groups() != ("full", "0") else service


def info_address(service: Node) -> str:
    """Where a service describes its image."""
    return f"{_base(service)}/info.json"


def _base(service: Node) -> str:
    return id_of(service).removesuffix("/info.json").rstrip("/")


def _claims(service: Node) -> str:
    return " ".join(str(service.get(key)) for key in ("@context", "type", "@type", "profile"))


def _version(service: Node) -> int:
    found = re.search(r"(?:image/|image-api/|ImageService)([123])", _claims(service))
    return int(found[1]) if found else 1 if "stanford.edu" in _claims(service) else 2


def _scales(service: Node) -> bool:
    """Level 0 serves only the sizes that it lists, unless it names the feature."""
    features = f"{_claims(service)} {service.get('extraFeatures')}"
    return "level0" not in features or bool(re.search(r"sizeByW\b", features))


def _address(service: Node, size: str) -> str:
    quality = "native" if _version(service) == 1 else "default"
    return f"{_base(service)}/full/{size}/0/{quality}.jpg"


def _listed_sizes(service: Node) -> dict[int, str]:
    """By width, the largest first, in the spelling that a static server of each version keeps."""
    sizes = {(count_of(s, "width"), count_of(s, "height")) for s in nodes(service.get("sizes"))}
    spelling = "{},{}" if _version(service) == 3 else "{},"
    return {size[0]: spelling.format(*size) for size in sorted(sizes, reverse=True) if all(size)}


def _widest(service: Node, width: int, height: int) -> int:
    """The greatest width that is useful and that the service allows."""
    widths = [width, USEFUL_SIDE * width / max(width, height)]
    for limits in (service, *nodes(service.get("profile"))):
        across = count_of(limits, "maxWidth")
        down = count_of(limits, "maxHeight") or across
        area = count_of(limits, "maxArea")
        widths += [across, down * width / height, math.sqrt(area * width / height)]
    return int(min(filter(None, widths)))


def _sizes(service: Node, image: Node) -> Iterator[str]:
    width, height = (count_of(service, s) or count_of(image, s) for s in ("width", "height"))
    widest = _widest(service, width, height) if width and height else width
    whole = {1: ["full"], 2: ["full", "max"], 3: ["max"]}[_version(service)]
    sizes = _listed_sizes(service)
    if _scales(service):
        scaled = [f"{widest},"] if widest else []
        yield from [*whole, *scaled] if widest == width else [*scaled, *whole]
        sizes = {
            each: f"{each}," for each in _SMALLER_WIDTHS if each < (widest or math.inf)
        } | sizes
    else:
        yield from whole
    yield from [sizes[each] for each in sorted(sizes, reverse=True)][:6]


def image_addresses(image: Node, service: Node) -> list[str]:
    """From the largest useful size down, and last the image as the manifest gives it."""
    served = [_address(service, size) for size in _sizes(service, image)] if service else []
    return list(dict.fromkeys(filter(None, [*served, id_of(image)])))


def thumbnail_addresses(image: Node, offered: str) -> list[str]:
    """Small pictures of a page, `offered` being its canvas's own. None is the whole image."""
    service = service_of(image)
    sizes = [size for width, size in _listed_sizes(service).items() if width <= 1000][-1:]
    if service and _scales(service):
        sizes = [f"{_THUMBNAIL_WIDTH},"]
    return list(filter(None, [*(_address(service, size) for size in sizes), offered]))
