"""Cards as HTML: sentences beside charts of their evidence.

The server's pages use the same parts.
"""

from tendsto.report.page import Section, render, write_report
from tendsto.report.panels import Panel

__all__ = ["Panel", "Section", "render", "write_report"]
