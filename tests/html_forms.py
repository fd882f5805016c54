"""What a browser would post from a page."""

from collections import defaultdict
from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.open = defaultdict(list), None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag in ("select", "textarea"):
            self.open = attrs.get("name")
        elif tag == "option" and "selected" in attrs:
            self.values[self.open].append(attrs["value"])
        elif tag == "input" and "name" in attrs and (attrs["type"] != "checkbox" or "checked" in attrs):
            self.values[attrs["name"]].append(attrs.get("value", "on" if "checked" in attrs else ""))

    def handle_data(self, text):
        if self.lasttag == "textarea" and self.open:
            self.values[self.open].append(text.strip())
            self.open = None


def filled(page):
    fields = _Fields()
    fields.feed(page.text)
    return dict(fields.values)
