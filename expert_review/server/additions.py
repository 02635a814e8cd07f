"""What caremi adds to its own Label Studio. Like the launcher, this runs in that environment, without caremi."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from data_manager.api import TaskListAPI
from django.conf import settings
from django.db import transaction
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from projects.models import Project
from rest_framework.response import Response
from tasks.models import Annotation

Handler = Callable[[Any], Any]
_stock_task_list = TaskListAPI.get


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


def task_list(view: Any, request: Any) -> Any:
    """Answers caremi with the stored columns. Label Studio's serializers take many times as long to give the same."""
    if "X-Caremi-Plain" not in request.headers:
        return _stock_task_list(view, request)
    asked, size = request.GET, int(request.GET["page_size"])
    project = get_object_or_404(Project, pk=asked["project"])
    view.check_object_permissions(request, project)
    tasks, fields = project.tasks.order_by("id"), set(asked["include"].split(","))
    if "query" in asked:
        tasks = tasks.filter(id__in=json.loads(asked["query"])["selectedItems"]["included"])
    start = (int(asked["page"]) - 1) * size
    rows = _columns(tasks[start : start + size], fields)
    if "annotations" in fields:
        given = defaultdict(list)
        for row in _columns(Annotation.objects.filter(task__in=[row["id"] for row in rows]), fields | {"task"}):
            given[row["task"]].append(row)
        rows = [row | {"annotations": given[row["id"]]} for row in rows]
    return Response({"total": tasks.count(), "tasks": rows})


def _columns(records: Any, fields: set[str]) -> list[dict[str, Any]]:
    return list(records.values(*(each.name for each in records.model._meta.fields if each.name in fields)))


TaskListAPI.get = task_list
