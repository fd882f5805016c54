from django import template

from agents.catalogue.typology import typologies

register = template.Library()


@register.filter
def typology_title(code: str) -> str:
    """A reported outcome may name a typology of the bank's own."""
    return typologies()[code].title if code in typologies() else code.replace("_", " ").capitalize()
