"""Pages show the catalogue's titles, and never its codes."""

from django import template

from agents.catalogue.signal import signal_classes, title_of
from agents.catalogue.typology import typology_title
from agents.rules.definition import PREFIX

register = template.Library()
register.filter("typology_title", typology_title)


@register.filter
def rule_title(rule: str | None) -> str:
    """The product's own alerts name their signals. Anybody else's rule stays as they wrote it."""
    codes = (rule or "").split(", ")
    is_own = all(code in signal_classes() or code.startswith(PREFIX) for code in codes)
    return "; ".join(map(title_of, codes)) if is_own else rule or ""
