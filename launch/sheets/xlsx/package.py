"""The parts of a workbook's archive, and what they say of the workbook as a whole."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# Formats that a workbook names by number alone, beyond those that openpyxl lists or in their place.
# 14 and 22 follow the settings of the user's computer, so they get the one order that all can read.
_NUMBERED_FORMATS = {
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd hh:mm",
    31: 'yyyy"年"m"月"d"日"',
    44: '"$"#,##0.00;"$"(#,##0.00);"$"-',
    47: "mm:ss.0",
    # These too depend on the computer, among those of China, Japan and Korea.
    **dict.fromkeys((27, 28, 29, 30, 36, 50, 51, 54, 57, 58), "yyyy-mm-dd"),
    32: "h:mm",
    33: "h:mm:ss",
}
_BYTES_AT_ONCE = 2**16
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Tab(NamedTuple):
    """A sheet of cells, as the workbook lists it."""

    title: str
    part: str
    is_hidden: bool
    number: int  # from 0, among all sheets


class Package:
    """An .xlsx file, in either of the standard's two sets of namespaces.

    Attributes:
      archive: Its parts.
      main_part: The name of the part that lists the sheets.
      main: That part.
      tabs: Its sheets of cells, in order.
    """

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._names = {name.lower(): name for name in self.archive.namelist()}
        (self.main_part,) = self.related("", "officeDocument").values()
        self.main = self.parsed(self.main_part)
        parts = self.related(self.main_part, "worksheet")
        self.tabs = [
            Tab(sheet.attrib["name"], parts[link], sheet.get("state", "visible") != "visible", n)
            for n, sheet in enumerate(self.main.iterfind("{*}sheets/{*}sheet"))
            for name, link in sheet.items()
            if name.endswith("}id") and link in parts
        ]

    def xml(self, part: str) -> bytes:
        """A part's markup. A document type is refused: its entities can expand without end."""
        content = self.archive.read(part)
        if b"<!DOCTYPE" in content or b"\0" in content:
            raise ValueError(f"{part} is not plain XML in UTF-8")
        return content

    def parsed(self, part: str) -> Element:
        return ElementTree.fromstring(self.xml(part))

    def elements(self, part: str, depth: int) -> Iterator[Element]:
        """Those so far below a part's root, in order, with only a few in memory at a time.

        `iterparse` would hand over the elements inside them too, and take twice as long.
        """
        content, builder = self.xml(part), ElementTree.TreeBuilder()
        above_root, parser = builder.start("", {}), ElementTree.XMLParser(target=builder)
        for start in range(0, len(content), _BYTES_AT_ONCE):
            parser.feed(content[start : start + _BYTES_AT_ONCE])
            *closed, last = above_root.findall("/".join("*" * depth)) or [Element("")]
            for parent, count in [*((each, len(each)) for each in closed), (last, len(last) - 1)]:
                yield from parent[:count]
                del parent[:count]
        parser.close()
        yield from above_root.iterfind("/".join("*" * (depth + 1)))

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind to which a part links, by the link's id."""
        folder, name = posixpath.split(part)
        links = self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        found = {}
        for link in self.parsed(links) if links else ():
            target = posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"]))
            if link.attrib["Type"].endswith(f"/{kind}") and target[1:].lower() in self._names:
                found[link.attrib["Id"]] = self._names[target[1:].lower()]
        return found

    def is_set(self, element: str, attribute: str) -> bool:
        """Whether a setting of the workbook is on."""
        return any(is_true(found.get(attribute)) for found in self.main.iterfind("{*}" + element))

    def shared_texts(self) -> list[str]:
        """The texts to which cells refer by number."""
        parts = self.related(self.main_part, "sharedStrings").values()
        return [text_of(item) for part in parts for item in self.elements(part, depth=1)]

    def format_codes(self) -> list[str]:
        """The number format of each style. One that we cannot name is its number, in brackets."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        codes = []
        for part in self.related(self.main_part, "styles").values():
            styles = self.parsed(part)
            known = BUILTIN_FORMATS | _NUMBERED_FORMATS
            for own in styles.iterfind("{*}numFmts/{*}numFmt"):
                known[int(own.attrib["numFmtId"])] = own.get("formatCode") or "General"
            for style in styles.iterfind("{*}cellXfs/{*}xf"):
                number = int(style.get("numFmtId", 0))
                codes.append(known.get(number, f"[built-in format {number}]"))
        return codes

    def with_parts(self, changed: Mapping[str, Iterable[str]]) -> bytes:
        """The file again, with these parts, each given in pieces, in place of its own."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name in self._names.values():
                with archive.open(name, "w") as part:
                    if name in changed:
                        with io.TextIOWrapper(part, "utf-8", newline="") as text:
                            text.writelines(changed[name])
                    else:
                        part.write(self.archive.read(name))
        return content.getvalue()


def is_true(attribute: str | None) -> bool:
    """XML has two spellings of it."""
    return attribute in ("1", "true")


def text_of(item: Element) -> str:
    """A text, perhaps in runs of several fonts, without the readings that Japanese adds to it."""
    runs = []
    for child in item:
        if child.tag.endswith("}t"):
            runs.append(child.text or "")
        elif child.tag.endswith("}r"):
            runs.append(child.findtext("{*}t", ""))
    return unescaped("".join(runs))


def unescaped(text: str) -> str:
    """XML cannot hold control characters, so Excel writes them as _x001B_."""
    if "_x" in text:
        halves = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
        text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n")
