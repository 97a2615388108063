"""An EPUB's text, in the order of its spine, with the chapters that its table of contents names."""

import posixpath
import zipfile
import zlib
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag
from xml.etree import ElementTree

from alento.errors import InputError
from alento.jobs.readers.manuscript import Chapter, Manuscript
from alento.text.files import read_text

MAX_UNPACKED_BYTES, MAX_TEXT_BYTES = 2 << 30, 100 << 20  # with the pictures, and of what is read

_HEADINGS = {"h1", "h2", "h3"}
_BLOCKS = {*_HEADINGS, *"h4 h5 h6 p div li tr dt dd blockquote section figcaption pre hr".split()}
_UNSPOKEN = {"head", "script", "style", "svg", "rt"}
_UNSPOKEN_KINDS = {"pagebreak", "noteref", "toc", "landmarks", "page-list"}


def read_epub(path: Path) -> Manuscript:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GB; give its text")
            return _Package(archive, path).manuscript()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ElementTree.ParseError) as error:
        raise InputError(f"{path} is not a whole EPUB ({error}); export it again") from error


class _Package:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self._path, self._budget = archive, path, MAX_TEXT_BYTES

    def manuscript(self) -> Manuscript:
        name = self._xml("META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
        package = self._xml(name)
        items = {item.attrib["id"]: item.attrib for item in package.iterfind(".//{*}item")}
        order = [items[ref.attrib["idref"]] for ref in package.iterfind(".//{*}itemref") if ref.get("linear") != "no"]
        spine = [_resolved(name, item["href"])[0] for item in order if "html" in item.get("media-type", "html")]
        self._refuse_protected(spine)
        contents, chapters = self._contents(name, list(items.values())), list[Chapter]()
        for document in spine:
            page = _Page(chapters, contents.get(document, {}), by_heading=not contents)
            page.feed(self._text(document))
            page.close()
        about = (package.findtext(f".//{{*}}{tag}", "").strip() or None for tag in ("title", "creator", "language"))
        return Manuscript([chapter for chapter in chapters if chapter.paragraphs], *about)

    def _contents(self, package: str, items: list[dict[str, str]]) -> dict[str, dict[str, str]]:
        """For each document, the titles that start in it, by anchor."""
        links: list[tuple[tuple[str, str], str]] = []
        for item in sorted(items, key=lambda item: "nav" not in item.get("properties", "").split()):
            name = _resolved(package, item["href"])[0]
            if "nav" in item.get("properties", "").split() and not links:
                (page := _Links()).feed(self._text(name))
                links = [(_resolved(name, href), title) for href, title in page.links]
            elif item.get("media-type") == "application/x-dtbncx+xml" and not links:
                for point in self._xml(name).iterfind(".//{*}navPoint"):
                    href = point.findall("{*}content")[0].attrib["src"]
                    links.append((_resolved(name, href), point.findtext("{*}navLabel/{*}text", "")))
        contents: dict[str, dict[str, str]] = {}
        for (document, anchor), title in links:
            contents.setdefault(document, {}).setdefault(anchor, " ".join(title.split()))
        return contents

    def _refuse_protected(self, spine: list[str]) -> None:
        if (name := "META-INF/encryption.xml") in self._archive.namelist():
            locked = {unquote(one.get("URI", "")) for one in self._xml(name).iterfind(".//{*}CipherReference")}
            if locked.intersection(spine):
                raise InputError(f"{self._path} is locked with DRM; give a copy that is not")

    def _xml(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._text(name).lstrip())

    def _text(self, name: str) -> str:
        self._budget -= self._archive.getinfo(name).file_size
        if self._budget < 0:
            raise InputError(f"{self._path} unpacks to over the limit of {MAX_TEXT_BYTES >> 20} MB of text; split it")
        with self._archive.open(name) as file:
            return read_text(file, f"{name} in {self._path}")  # type: ignore[arg-type]


def _resolved(base: str, href: str) -> tuple[str, str]:
    target, anchor = urldefrag(href)
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(target))), unquote(anchor)


class _Links(HTMLParser):
    """Of a navigation document's table of contents."""

    def __init__(self) -> None:
        super().__init__()
        self.links: list[tuple[str, str]] = []
        self._in_contents = self._in_link = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "nav":
            self._in_contents = "toc" in (dict(attrs).get("epub:type") or "toc")
        elif tag == "a" and self._in_contents:
            self.links.append((dict(attrs).get("href") or "", ""))
            self._in_link = True

    def handle_endtag(self, tag: str) -> None:
        self._in_link &= tag != "a"

    def handle_data(self, data: str) -> None:
        if self._in_link:
            self.links[-1] = self.links[-1][0], self.links[-1][1] + data


class _Page(HTMLParser):
    """Adds one document to `chapters`. In a book with no table of contents, each document is a chapter."""

    def __init__(self, chapters: list[Chapter], titles: dict[str, str], by_heading: bool) -> None:
        super().__init__()
        self._chapters, self._titles = chapters, titles
        self._parts: list[str] = []
        self._skipping: list[str] = []  # the unspoken element, once for each of its kind that is open
        if "" in titles or by_heading or not chapters:
            chapters.append(Chapter(titles.get("", "")))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if (anchor := attributes.get("id") or attributes.get("name")) and anchor in self._titles:
            self._end_paragraph()
            self._chapters.append(Chapter(self._titles[anchor]))
        unspoken = tag in _UNSPOKEN or _UNSPOKEN_KINDS.intersection((attributes.get("epub:type") or "").split())
        if self._skipping[:1] == [tag] or (unspoken and not self._skipping):
            self._skipping.append(tag)
        elif tag in _BLOCKS:
            self._end_paragraph()
        elif tag in ("br", "td", "th"):
            self._parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._skipping[:1] == [tag]:
            self._skipping.pop()
        elif tag in _BLOCKS and (text := self._end_paragraph()) and tag in _HEADINGS:
            self._chapters[-1].title = self._chapters[-1].title or text

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self._parts.append(data)

    def close(self) -> None:
        super().close()
        self._end_paragraph()

    def _end_paragraph(self) -> str:
        text, self._parts = " ".join("".join(self._parts).split()), []
        if text:
            self._chapters[-1].paragraphs.append(text)
        return text
