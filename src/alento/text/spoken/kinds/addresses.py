"""Addresses of mailboxes and sites. Of a link, only the site is said."""

import re

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import LETTER, Context, Match, Rule

_ENDINGS = "com|org|net|edu|gov|int|info|io|ai|app|dev|eu|uk|us|ca|pt|br|fr|be|de|at|ch|vn|co|tv"
_HOST = r"(?:[\w-]{1,63}\.){1,8}"
_PATH = r"(?::\d+)?(?:[/?#]\S*[\w/=]|/)?"


class Addresses(Kind):
    trigger = r"\w\.\w|://"

    def rules(self) -> list[Rule]:
        return [
            (rf"(?<![\w.+-])(?:mailto:)?([\w.+-]{{1,64}}@{_HOST}{LETTER}+)", self._address),
            (rf"(?i)\b(?:(?:https?|ftp)://(?:www\.)?|www\.)([\w.-]*\w){_PATH}", self._address),
            (rf"(?<![\w.-])({_HOST}({_ENDINGS}))(?![\w-]){_PATH}", self._bare_site),
        ]

    def _address(self, match: Match) -> str:
        return " ".join(map(self._part, re.findall(r"[.@_+-]|\d+|[^\d.@_+-]+", match[1])))

    def _part(self, part: str) -> str:
        if part.isdigit():  # said here, or a letter after it could pass for a unit
            return self.language.read(part) if len(part) < 3 else self.language.digits(part)
        return self.terms.get(part, part) if len(part) == 1 else part

    def _bare_site(self, match: Match) -> str:
        """In `I'm home.at last` a space is missing."""
        is_plain = match[0] == match[1] and match[1].count(".") == 1
        if is_plain and match[2] in self.lexicon.word_endings and not Context.of(match).follows(self.cues.site, 3):
            return match[0].replace(".", ". ")
        return self._address(match)
