"""Building XML in which users' text stays text."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: Any) -> Element:
    """A new last child."""
    child = SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})
    child.text = text
    return child


def xml_bytes(root: Element) -> bytes:
    """A whole file in UTF-8. A character that XML cannot hold becomes U+FFFD."""
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
