"""The published head, by its public name. Needs the platform extra."""

from tendsto.preference.published.head import PaperModel

__all__ = ["PaperModel"]
