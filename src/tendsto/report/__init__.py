"""Cards as HTML: sentences beside charts of their evidence.

The server's pages use the same parts.
"""

from tendsto.report.page import Part, Section, render, write_report
from tendsto.report.panels import Panel
from tendsto.report.person import Reporter

__all__ = ["Panel", "Part", "Reporter", "Section", "render", "write_report"]
