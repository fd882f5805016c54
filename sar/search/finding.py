"""A search: by words always, by meaning too where there is an embedding model, and the two rankings merged."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import Any

from django.conf import settings
from django.contrib.postgres.search import SearchHeadline, SearchQuery, SearchRank
from django.db import transaction
from django.db.models import F, Q, QuerySet
from pgvector import HalfVector
from pgvector.django import CosineDistance

from agents.llm.failures import Failure, ModelError
from review.models import Need
from review.queue.selectors import open_to
from sar.filing.institution import current_institution
from sar.knowledge.documents import documents_for
from sar.models import Excerpt, KnowledgeDocument
from sar.models.search import LANGUAGE
from sar.search.indexing import SEARCHABLE, vectors_of
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.llm_settings import configured
from sentry_site.models import User

RESULTS = 20
CANDIDATES = 60
# Reciprocal rank fusion's usual constant: it keeps a first place in one ranking from outweighing a good place in both.
RANK_OFFSET = 60
SECONDS_TO_EMBED = 8
MARK = "\x1f"


class Among(StrEnum):
    ALL = "all"
    GUIDANCE = "guidance"
    NOTES = "notes"
    REPORTS = "reports"

    @classmethod
    def open_to(cls, user: User) -> list["Among"]:
        return [one for one in cls if one is not cls.REPORTS or user.can(Permission.VIEW_REPORTS)]


@dataclass(frozen=True)
class Hit:
    excerpt: Excerpt
    document: KnowledgeDocument | None
    # The text, cut where a matching word begins or ends. Every second piece matches.
    pieces: list[str]


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    by_meaning: bool = False
    failure: Failure | None = None


def search(text: str, *, user: User, among: Among = Among.ALL) -> Found:
    documents = {one.id: one for one in documents_for(current_institution().country)}
    kinds = {
        Among.GUIDANCE: Q(stream__in=documents),
        Among.NOTES: Q(case__isnull=False),
        Among.REPORTS: Q(report__isnull=False) if user.can(Permission.VIEW_REPORTS) else Q(pk__in=[]),
    }
    wanted = reduce(or_, kinds.values()) if among is Among.ALL else kinds[among]
    blind = open_to(user, Need.BLIND_REVIEW).values("pk")
    visible = Excerpt.objects.filter(SEARCHABLE, wanted).exclude(stream__in=blind)
    query = SearchQuery(text, search_type="websearch", config=LANGUAGE)
    if not (by_words := _by_words(visible, query)) and not re.search(r'"|(^|\s)-', text):
        query = SearchQuery(" or ".join(text.split()), search_type="websearch", config=LANGUAGE)
        by_words = _by_words(visible, query)
    by_meaning, failure = [], None
    embeds = bool(settings.EMBEDDING_MODEL) and among is not Among.REPORTS
    if embeds:
        try:
            by_meaning = _by_meaning(visible, text, by_words)
        except ModelError as error:
            failure = error.failure
    scores: Counter[int] = Counter()
    for ranking in (by_words, by_meaning):
        scores.update({pk: 1 / (RANK_OFFSET + place) for place, pk in enumerate(ranking)})
    marked = SearchHeadline("text", query, config=LANGUAGE, start_sel=MARK, stop_sel=MARK, highlight_all=True)
    excerpts = Excerpt.objects.select_related("case", "report").defer("meaning", "words")
    rows = excerpts.annotate(marked=marked).in_bulk(scores)
    hits: dict[object, Hit] = {}
    for row in (rows[pk] for pk, _ in scores.most_common() if pk in rows):
        hits.setdefault(row.stream, Hit(row, documents.get(row.stream), row.marked.split(MARK)))
    return Found([*hits.values()][:RESULTS], embeds and not failure, failure)


def reports_with(words: str) -> QuerySet[Excerpt, Any]:
    """The ids of the reports whose narrative, or reason not to file, holds the words."""
    query = SearchQuery(words, search_type="websearch", config=LANGUAGE)
    return Excerpt.objects.filter(words=query, report__isnull=False).values("report")


def _by_words(visible: QuerySet[Excerpt], query: SearchQuery) -> list[int]:
    ranked = visible.filter(words=query).order_by(SearchRank(F("words"), query).desc(), "-pk")
    return list(ranked.values_list("pk", flat=True)[:CANDIDATES])


def _by_meaning(visible: QuerySet[Excerpt], text: str, by_words: list[int]) -> list[int]:
    # Where the words match a case's notes or a report, they may be the name of its customer.
    pairs = Excerpt.objects.filter(pk__in=by_words).values_list("case__account", "report__account")
    [vector] = vectors_of([text], [account for pair in pairs for account in pair if account], seconds=SECONDS_TO_EMBED)
    nearest = visible.filter(embedded_by=configured(settings.EMBEDDING_MODEL).model).order_by(
        CosineDistance("meaning", HalfVector(vector))
    )
    with transaction.atomic():
        # The index is read before the filters apply, so it must be able to go on.
        sql.execute("SET LOCAL hnsw.iterative_scan = strict_order", prepare=False)
        return list(nearest.values_list("pk", flat=True)[:CANDIDATES])
