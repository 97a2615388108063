"""LaTeX's everyday mathematics, as the plain signs that the spoken forms know."""

import re

_SIGNS = {
    name: sign
    for sign, names in {
        "×": "times cdot ast",
        "÷": "div",
        "±": "pm",
        "≠": "ne neq",
        "≤": "le leq leqslant",
        "≥": "ge geq geqslant",
        "<": "lt",
        ">": "gt",
        "≈": "approx sim",
        "∞": "infty",
        "π": "pi",
        "°": "degree",
        "¬": "neg lnot not",
        "→": "to rightarrow",
        "…": "dots ldots cdots",
        "": "left right big Big quad qquad displaystyle",
    }.items()
    for name in names.split()
}
_WRAPPERS = "text|textbf|textit|mathrm|mathbf|mathit|mathbb|operatorname|boxed"
_KNOWN = {*_SIGNS, *_WRAPPERS.split("|"), "frac", "dfrac", "tfrac", "sqrt", "begin", "end"}
_GROUP = r"\{([^{}]{0,300})\}"
_MAX_DEPTH = 4  # of groups inside groups

# As in Pandoc, no space may be just inside a dollar sign, nor a digit just after the last. That spares prices.
_FORMULA = re.compile(
    r"\$\$([^$]{1,1000})\$\$|\\\(([^\n]{1,1000}?)\\\)|\\\[([^\n]{1,1000}?)\\\]"
    r"|(?<![\w$\\])\$([^\s$](?:[^$]{0,300}[^\s$\\])?)\$(?![\w$])"
)
_PROSE = re.compile(r"(?<![\\\w{])[^\W\d_]{2,}\s|\s[^\W\d_]{3,}(?![\w}])")
_COMMAND = re.compile(r"\\([a-zA-Z]{2,20})(?![a-zA-Z])")
_PATH = re.compile(r"[A-Za-z]:\\|\\\\\w")
_STRUCTURES = [  # compiled on first use, which most text never comes to
    (rf"\\(?:{_WRAPPERS}){_GROUP}", r" \1 "),
    (r"\^\{?\\circ\}?", "°"),
    (r"\^\{(-?\w{1,20})\}", r"^\1"),
    (rf"\^{_GROUP}", r"^(\1)"),
    (rf"_{_GROUP}", r" \1 "),
    (r"\\sqrt\{(\w{1,20})\}", r" √\1"),
    (rf"\\sqrt{_GROUP}", r" √(\1)"),
    (r"\\[dt]?frac ?(?:\{(\d{1,4})\}|(\d)) ?(?:\{(\d{1,4})\}|(\d))", r" \1\2⁄\3\4"),
    (r"\\[dt]?frac ?\{(\w{1,20})\} ?\{(\w{1,20})\}", r" \1 ⁄ \2"),
    (rf"\\[dt]?frac ?{_GROUP} ?{_GROUP}", r" (\1) ⁄ (\2)"),
]


def without_latex(text: str) -> str:
    """A formula that is laid out over several lines comes a line at a time, so commands need no dollar signs."""
    if "$" not in text and "\\" not in text:
        return text
    text = _FORMULA.sub(_delimited, text)
    if text.strip() == "$$":
        return ""
    if _PATH.search(text) or not any(name in _KNOWN for name in _COMMAND.findall(text)):
        return text
    return _commands(text) if _PROSE.search(text) else _formula(text)


def _delimited(match: re.Match[str]) -> str:
    formula = next(part for part in match.groups() if part)
    return match[0] if match[4] and "\\" not in formula and _PROSE.search(formula) else _formula(formula)


def _formula(formula: str) -> str:
    formula = _commands(re.sub(r"\\[,;:! \\]|&", " ", formula).replace("{,}", ","))
    return formula.replace("-", "−").replace("*", "×").replace("/", " ⁄ ").strip()


def _commands(text: str) -> str:
    text = re.sub(r"\\(?:begin|end)\{[a-z*]{1,20}\}", " ", text)
    for _ in range(_MAX_DEPTH):
        for pattern, replacement in _STRUCTURES:
            text = re.sub(pattern, replacement, text)
    return _COMMAND.sub(lambda command: f" {_SIGNS.get(command[1], command[1])} ", text)
