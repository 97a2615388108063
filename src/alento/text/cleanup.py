"""Takes out of a clause what is there for the eye: Markdown, HTML, emoji and typographic variants."""

import html
import re
import unicodedata

import regex

_ATTRIBUTES = (
    r"""(?: +[\w:-]{1,40}=(?:"[^"<>]{0,600}"|'[^'<>]{0,600}'|[^\s<>]{1,600})(?: +[a-z]{1,12}(?=[ >]))?){0,20} ?/?>"""
)
_BLOCKS = "p|br|hr|div|li|ul|ol|dl|dt|dd|h[1-6]|tr|table|blockquote|pre|section|article|header|footer|title|figcaption"
_INLINE = (
    "a|b|i|u|s|em|strong|span|code|kbd|mark|small|sub|sup|del|ins|abbr|cite|q|font|img|html|head|body|meta|link|main|"
    "nav|thead|tbody|figure|details|summary|center|speak"
)
BLOCK_TAG = rf"</?(?:{_BLOCKS}){_ATTRIBUTES}"

_MARKUP = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"!?\[([^\[\]]{0,300})\]\((?:[^()]|\([^()]{0,100}\)){0,2000}?\)", r"\1"),  # a link or an image
        (r"\[\^\w{1,20}\]:?|^ ?\[ \]", ""),  # a footnote's mark; a box to tick
        (r"<\||\|>", " "),  # as in a model's special tokens
        (r"</t[dh]>", " | "),
        (rf"</?(?:{_INLINE}|td|th){_ATTRIBUTES}|<!doctype[^<>]{{0,200}}>|</(?!en>)\w{{1,20}}>", ""),
        (r"<(?!/?en>)([^\s<>]{1,2000})>", r" \1 "),  # a link, or a key's name
        (r"\\(?=[^\w\s])", ""),
        (r"(?<=\d) ?\* ?(?=\d)", " × "),
        (r"[*`]+|~~+|(?<![^\W_])_+|_++(?![^\W_])|(?<!\S)#++(?!\d)", ""),
        (r"[-=]{1,3}>|[-=:]{3,}", " | "),
    ]
]
_ENTITY = re.compile(r"&#?\w{1,10};")
_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟«»″", '"') | dict.fromkeys("‘’‚‛‹›ʼ´′", "'") | dict.fromkeys("‐‑‒−", "-") | {"⁄": "/", "μ": "µ"}
)
_MEANINGFUL = "²³ºªµ…°"  # which compatibility normalisation would flatten, or which would pass for pictures
_INVISIBLE = regex.compile(r"\x1b\[[\d;]{0,20}m|[\p{Cf}\p{Cs}\p{Co}\p{Me}\p{Variation_Selector}\ufffd©®™]|(?!\s)\p{Cc}")
_PICTURE = r"(?:(?!°)[\p{So}\p{Extended_Pictographic}\p{Emoji_Modifier}|•·←-⇿])"
_PICTURES = regex.compile(rf"{_PICTURE}(?: *+{_PICTURE})*+ *+")
_LEADING_MARKS = re.compile(r"""^(?:[\s,;:!?…)\]—]|[.–-](?![\d$€£])|" )+""")
_MAX_RUN = 100  # characters with no space that a model is given


def plain_characters(text: str) -> str:
    """One way to write each letter, digit, quote and space."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\u200b", " ")).translate(_PLAIN)
        text = re.sub(r"[^\x00-\x7f]", lambda match: _plain(match[0]), text)
    return _INVISIBLE.sub("", text)


def _plain(character: str) -> str:
    if character in _MEANINGFUL or character in "©®™":
        return character
    flat = unicodedata.normalize("NFKC", character).translate(_PLAIN)
    if unicodedata.category(character)[0] != "N":
        return flat
    if flat.isascii():
        return f" {flat}" if "/" in flat else flat
    value = unicodedata.numeric(character, 0.5)
    return str(int(value)) if value.is_integer() else " "


def clean(text: str) -> str:
    """Of text in plain characters."""
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = plain_characters(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    text = _PICTURES.sub(_mark_for_picture, " ".join(text.split()))
    return _LEADING_MARKS.sub("", text).strip()


def _mark_for_picture(match: regex.Match[str]) -> str:
    """An emoji, an arrow or a table's rule parts words as punctuation does."""
    before, after = match.string[: match.start()].rstrip()[-1:], match.string[match.end() : match.end() + 1]
    if not before or before in ".!?…,;:(" or (after and after in ".!?…,;:)"):
        return " "
    return ", " if after else "."


def tidy(text: str) -> str:
    """The last step, after the words are spelled out."""
    text = re.sub(r" (?=[,.](?: |$))", "", " ".join(text.replace("_", " ").split()))
    return re.sub(
        rf"(?<!\S)\S{{{_MAX_RUN + 1},}}", lambda run: " ".join(re.findall(f".{{1,{_MAX_RUN}}}", run[0])), text
    )
