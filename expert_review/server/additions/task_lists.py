"""Changes two of Label Studio's own views when it is imported."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
from collections import defaultdict
from typing import Any

from data_manager.api import TaskListAPI, ViewAPI
from django.shortcuts import get_object_or_404
from projects.models import Project
from rest_framework.response import Response
from tasks.models import Annotation

_stock_task_list, _stock_tabs = TaskListAPI.get, ViewAPI.get_queryset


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
# A queue's list is kept as a tab of the task table. The table would overwrite a tab that it knew of.
ViewAPI.get_queryset = lambda view: _stock_tabs(view).exclude(data__has_key="places")
