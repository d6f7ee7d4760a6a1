"""Made-up words, in several alphabets. The proposer sees shapes, so no real name is needed."""

import string
from random import Random

_ALPHABETS = {
    "plain": ("b c d f g h j k l m n p r s t v w z ch st br th ll".split(), "aaeeiioouy"),
    "accented": ("b c d f g l m n r s t v ñ ç š ł ž".split(), "aaeeiioouéáöüøí"),
    "cyrillic": ("б в г д ж к л м н п р с т ш".split(), "аеиоуя"),
    "greek": ("β γ δ κ λ μ ν π ρ τ φ".split(), "αεηιοά"),
    "devanagari": ("क ग ज त द न प म र ल स".split(), "ािीुेो"),
    "han": ("王 李 张 山 田 中 林 明 华 东".split(), "文子平安"),
}
_WEIGHTS = (80, 10, 4, 2, 2, 2)
_SMALL_WORDS = ("of", "the", "and", "de", "in", "for", "&")


class Writer:
    """Writes the words of one task. `oddness` is how often a value departs from its format."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        (alphabet,) = rng.choices(list(_ALPHABETS), _WEIGHTS)
        self.consonants, self.vowels = _ALPHABETS[alphabet]
        self.oddness = rng.choice((0.0, 0.05, 0.1, 0.15, 0.3))

    def chance(self, probability: float) -> bool:
        """True with this probability."""
        return self.rng.random() < probability

    def odd(self) -> bool:
        """Whether to depart from the format this time."""
        return self.chance(self.oddness)

    def word(self) -> str:
        """A word in lower case."""
        choice = self.rng.choice
        syllables = [
            choice(self.consonants) + choice(self.vowels)
            for _ in range(choice((1, 2, 2, 2, 3, 3, 4)))
        ]
        start = choice(self.vowels) if self.chance(0.15) and self.vowels[0] == "a" else ""
        return start + "".join(syllables) + (choice(self.consonants) if self.chance(0.6) else "")

    def name(self) -> str:
        """A capitalised word; an odd one is double-barrelled, or has a prefix."""
        name = self.word().capitalize()
        if self.odd() and self.chance(0.6):
            return self.rng.choice((f"{self.word().capitalize()}-", "O'", "Mc")) + name
        return name

    def phrase(self, fewest: int, most: int) -> str:
        """Capitalised words; in an odd phrase, also a small word, a number or an acronym."""
        words = [self.name() for _ in range(self.rng.randint(fewest, most))]
        if most > 2 and self.odd():
            extras = (*_SMALL_WORDS, self.digits(1, 2), self.letters(2, 4), "St.")
            words.insert(self.rng.randint(1, len(words)), self.rng.choice(extras))
            words += [self.name()] if self.chance(0.7) else []
        return " ".join(words)

    def digits(self, fewest: int, most: int = 0) -> str:
        """Digits. A run of fixed length may start with 0."""
        run = "".join(self.rng.choices(string.digits, k=self.rng.randint(fewest, most or fewest)))
        return self.rng.choice("123456789") + run[1:] if most else run

    def letters(self, fewest: int, most: int = 0, alphabet: str = string.ascii_uppercase) -> str:
        """Random letters."""
        return "".join(self.rng.choices(alphabet, k=self.rng.randint(fewest, most or fewest)))
