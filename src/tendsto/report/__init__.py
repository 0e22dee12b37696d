"""Sentences beside charts of their evidence, as HTML. The server's pages use the same parts."""

from tendsto.report.cards import Card, insight_card, summary_card
from tendsto.report.page import Section, render, write_report

__all__ = [
    "Card",
    "Section",
    "insight_card",
    "render",
    "summary_card",
    "write_report",
]
