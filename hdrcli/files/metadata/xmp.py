"""XMP: the few edits that keep it true of a new picture. A packet that needs none keeps its very bytes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.dom.minidom import Document, Element

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_TIFF, _EXIF = "http://ns.adobe.com/tiff/1.0/", "http://ns.adobe.com/exif/1.0/"
_PHOTOSHOP, _NOTE = "http://ns.adobe.com/photoshop/1.0/", "http://ns.adobe.com/xmp/note/"
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_RDF}"/></x:xmpmeta>'.encode()

# Properties, as namespace + name, that hold the old picture or point to a trailer that is gone.
_STALE = re.compile(
    r"http://ns\.adobe\.com/(xap/1\.0/(Thumbnails|PageInfo)$|hdr-gain-map/)"
    r"|http://ns\.apple\.com/HDRGainMap/"
    r"|http://ns\.google\.com/photos/(1\.0/(container/|image/|depthmap/|camera/(MotionPhoto|MicroVideo))|dd/)"
)
_STALE_HINT = (
    rb"Thumbnails|PageInfo|hdr-gain-map|HDRGainMap|MotionPhoto|MicroVideo|/(container|image|depthmap|dd)/"
)
# Drones and cameras put the position in namespaces of their own, and DJI misspells it.
_POSITION = "GPS|Latitude|Longt?itude|AbsoluteAltitude"

# Given a property's namespace and name, its new value: None to leave it, "" to remove it.
_Rule = Callable[[str, str], str | None]


def _parse(packet: bytes) -> Document:
    """Raises ValueError for a packet that is not XML."""
    from xml.dom import minidom
    from xml.parsers.expat import ExpatError

    try:
        return minidom.parseString(packet.strip(b"\0 \t\r\n"))
    except (ExpatError, LookupError) as error:
        raise ValueError(f"XMP is not well-formed: {error}") from error


def _serialised(document: Document) -> bytes:
    return "\n".join(node.toxml() for node in document.childNodes).encode()


def _edited(packet: bytes, rule: _Rule) -> bytes:
    """RDF lets a property be an element or an attribute, at any depth."""
    document, changed = _parse(packet), False
    for element in document.getElementsByTagName("*"):
        nodes: list[Any] = [*element.attributes.values(), element]
        parent: Any = element.parentNode
        for node in nodes:
            if node.prefix == "xmlns" or (value := rule(node.namespaceURI or "", node.localName)) is None:
                continue
            if node is not element:
                changed |= not value or node.value != value
                if value:
                    node.value = value
                else:
                    element.removeAttributeNode(node)
            elif not value:
                changed = True
                parent.removeChild(node)
            elif [child.nodeValue for child in node.childNodes] != [value]:
                changed = True
                node.childNodes[:] = [document.createTextNode(value)]
    return _serialised(document) if changed else packet


def orientation(packet: bytes) -> int:
    """1 to 8, or 0 if it is not given."""
    found = re.search(rb"""tiff:Orientation\s*(?:=\s*["']|>)\s*([1-8])\b""", packet)
    return int(found[1]) if found else 0


def refreshed(packet: bytes, width: int, height: int) -> bytes:
    """True of an upright picture of this size, and with no trace of the old one."""
    values = {
        (_TIFF, "Orientation"): 1,
        (_TIFF, "ImageWidth"): width,
        (_TIFF, "ImageLength"): height,
        (_EXIF, "PixelXDimension"): width,
        (_EXIF, "PixelYDimension"): height,
    }
    if not re.search(b"|".join([_STALE_HINT, *(name.encode() for _, name in values)]), packet):
        return packet

    def rule(namespace: str, name: str) -> str | None:
        if (namespace, name) in values:
            return str(values[namespace, name])
        return "" if _STALE.match(namespace + name) else None

    try:
        return _edited(packet, rule)
    except ValueError:
        if orientation(packet) > 1 or re.search(_STALE_HINT, packet):
            raise
        return packet  # lenient readers still find its captions, which are worth more than a true size


def names_position(name: str) -> bool:
    return bool(re.search(_POSITION, name, re.IGNORECASE))


def without_gps(packet: bytes) -> bytes:
    return _edited(packet, lambda _, name: "" if names_position(name) else None)


def as_srgb(packet: bytes) -> bytes:
    """For pixels that were converted to sRGB."""
    values = {(_PHOTOSHOP, "ICCProfile"): "", (_PHOTOSHOP, "ColorMode"): "", (_EXIF, "ColorSpace"): "1"}
    return _edited(packet, lambda namespace, name: values.get((namespace, name)))


def _root(document: Document) -> Element:
    for root in document.getElementsByTagNameNS(_RDF, "RDF"):
        return root
    raise ValueError("XMP has no RDF")


def _add_description(document: Document, source: Element, properties: list[Any]) -> None:
    """Copies properties of `source`, a description of another document, with the prefixes that they use."""
    description = _root(document).appendChild(document.createElementNS(_RDF, source.tagName))
    scope: Any = source
    while scope.attributes is not None:
        for name, value in scope.attributes.items():
            if name.startswith(("xmlns", "rdf:about")) and not description.hasAttribute(name):
                description.setAttribute(name, value)
        scope = scope.parentNode
    for node in properties:
        if node.nodeType == node.ATTRIBUTE_NODE:
            description.setAttribute(node.name, node.value)
        else:
            description.appendChild(document.importNode(node, True))


def _properties(document: Document) -> list[tuple[Element, Any]]:
    return [
        (description, node)
        for description in _root(document).childNodes
        if description.nodeType == description.ELEMENT_NODE
        for node in (*description.attributes.values(), *description.childNodes)
        if node.namespaceURI not in (None, _RDF, _NOTE) and node.prefix != "xmlns"
    ]


def merged(packet: bytes, extension: bytes) -> bytes:
    """A JPEG's two packets as the one that other formats hold."""
    document = _parse(_edited(packet or _EMPTY, lambda namespace, _: "" if namespace == _NOTE else None))
    for description, node in _properties(_parse(extension)):
        _add_description(document, description, [node])
    return _serialised(document)


def split(packet: bytes, room: int) -> tuple[bytes, bytes]:
    """A packet of at most `room` bytes, once linked, and an extension with its largest properties."""
    document, extension = _parse(packet), _parse(_EMPTY)

    def size(node: Any) -> int:
        return len((node.value if node.nodeType == node.ATTRIBUTE_NODE else node.toxml()).encode())

    excess = len(_serialised(document)) - (room - 512)
    for description, node in sorted(_properties(document), key=lambda pair: -size(pair[1])):
        if excess <= 0:
            break
        _add_description(extension, description, [node])
        excess -= size(node)
        if node.nodeType == node.ATTRIBUTE_NODE:
            description.removeAttributeNode(node)
        else:
            description.removeChild(node)
    return _serialised(document) if excess <= 0 else _EMPTY, _serialised(extension)


def linked(packet: bytes, digest: str) -> bytes:
    """The main packet, naming the extension that has this digest."""
    if b"HasExtendedXMP" in packet:
        return _edited(packet, lambda _, name: digest if name == "HasExtendedXMP" else None)
    document = _parse(packet or _EMPTY)
    description = _root(document).appendChild(document.createElementNS(_RDF, "rdf:Description"))
    attributes = {
        "xmlns:rdf": _RDF,
        "xmlns:xmpNote": _NOTE,
        "rdf:about": "",
        "xmpNote:HasExtendedXMP": digest,
    }
    for name, value in attributes.items():
        description.setAttribute(name, value)
    return _serialised(document)
