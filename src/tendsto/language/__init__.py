"""Words, numbers, dates and units for a reader. A language is one data file in this folder."""

from tendsto.language.language import Language, Quantity
from tendsto.language.words import overlay, pieces_of, word_tables

__all__ = ["Language", "Quantity", "overlay", "pieces_of", "word_tables"]
