"""The week in words: linguistic summaries of a person's measures, by rule or by neural model."""

from tendsto.catalog import Goal
from tendsto.summaries.group import MIN_PEOPLE, summarize_group
from tendsto.summaries.quality import Quality
from tendsto.summaries.summariser import GENERATORS, summarize
from tendsto.summaries.summary import Summaries, Summary

__all__ = [
    "GENERATORS",
    "MIN_PEOPLE",
    "Goal",
    "Quality",
    "Summaries",
    "Summary",
    "summarize",
    "summarize_group",
]
