from typing import Any

from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.request import Request

from cases.api.access import KeyView
from cases.models import Scope
from cases.operations.metrics import Metrics


class MetricsView(KeyView):
    scopes = {"GET": Scope.READ}
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(Metrics()), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Scrapers ask for text, which is not among the API's formats.
        return super().perform_content_negotiation(request, force=True)
