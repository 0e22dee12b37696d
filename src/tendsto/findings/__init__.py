"""What every generator emits, the one selection among findings, and the one renderer of cards."""

from tendsto.findings.card import Card
from tendsto.findings.finding import Estimate, Evidence, Facts, Finding, Record, Side
from tendsto.findings.renderer import render
from tendsto.findings.selection import select
from tendsto.findings.speaker import Speaker

__all__ = [
    "Card",
    "Estimate",
    "Evidence",
    "Facts",
    "Finding",
    "Record",
    "Side",
    "Speaker",
    "render",
    "select",
]
