"""A pretrained model's tokenizer.json."""

from pathlib import Path

from launch.runtime.errors import UserError


class Tokenizer:
    """Never pads or cuts a text, whatever the file asks for.

    Attributes:
      library: The compiled tokenizer of the package `tokenizers`, for its vocabulary.
      inner_prefix: Starts a piece from inside a word, as BERT's ## does. It may be empty.
    """

    def __init__(self, path: Path) -> None:
        import tokenizers  # slow to import

        try:
            described = tokenizers.Tokenizer.from_file(path)
            self.library = described.compile()
        except Exception as error:  # tokenizers raises the base class
            raise UserError(f"{path}: cannot be read as a tokenizer: {error}") from None
        self.inner_prefix: str = getattr(described.model, "continuing_subword_prefix", "") or ""

    def encode(self, text: str, *, with_marks: bool = False) -> list[int]:
        """The pieces of a user's text, in which a "[SEP]" or an "<s>" stays text."""
        whole = text.encode(errors="replace").decode()  # a lone surrogate is no text to the library
        options = {"add_special_tokens": with_marks, "encode_special_tokens": True}
        return self.library.encode(whole, **options, padding=None, truncation=None).ids

    def decode(self, piece: int) -> str:
        """One piece as text, with no space around it."""
        return self.library.decode([piece]).strip()

    def empty_pair(self) -> tuple[list[int], list[int]]:
        """The marks that stand around and between two texts, and the segment of each."""
        encoded = self.library.encode(("", ""), padding=None, truncation=None)
        return encoded.ids, encoded.type_ids
