"""What the shared rules have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar

from alento.text.spoken.language import Language
from alento.text.spoken.rules import Rewriter, Rule


class Kind(ABC):
    """The rules for one kind of written form, in one language."""

    trigger: ClassVar[str] = r"\d"  # a pattern that is in every text that the rules can change

    def __init__(self, language: Language) -> None:
        self.language, self.lexicon, self.terms, self.cues = language, language.lexicon, language.terms, language.cues
        self.rewriter = Rewriter(self.trigger, self.rules)

    @abstractmethod
    def rules(self) -> list[Rule]: ...
