"""Middleware for every account."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import JsonResponse

Handler = Callable[[Any], Any]


def self_contained(respond: Handler) -> Handler:
    """Middleware: no tips from GitHub, and browsers load nothing from other sites."""
    policy = f"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: {settings.HOSTNAME}".strip()

    def middleware(request: Any) -> Any:
        response = JsonResponse({}) if request.path.rstrip("/") == "/heidi-tips" else respond(request)
        response.headers.setdefault("Content-Security-Policy", policy)
        return response

    return middleware


def all_or_nothing(respond: Handler) -> Handler:
    """Middleware. Label Studio saves a verdict and then its task, and a stop between the two would hide the verdict."""

    def middleware(request: Any) -> Any:
        if request.method == "GET" or not request.path.startswith("/api/"):
            return respond(request)
        with transaction.atomic():
            return respond(request)

    return middleware
