from django import template

from agents.catalogue.typology import typology_title

register = template.Library()
register.filter("typology_title", typology_title)
