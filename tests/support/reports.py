"""Read a report as its reader would."""

from lxml import html


def sentences_in(path):
    return [it.text_content() for it in html.fromstring(path.read_text()).find_class("sentence")]
