"""Who is in which queue, and which task each is served next."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import time
from typing import Any, NamedTuple

from django.contrib import auth
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Count
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from projects.functions.stream_history import add_stream_history
from projects.models import Project
from tasks.models import Task
from tasks.serializers import AnnotationDraftSerializer, AnnotationSerializer

from .refusals import CLOSED, NOT_THEIRS, RefusalError

HOLD_SECONDS = 90  # a page in view renews its hold every half minute
holds: dict[tuple[int, int], tuple[int, float]] = {}  # by project and user: the task on their screen, and until when


class Place(NamedTuple):
    """One entry of the list that `serving.serve` writes."""

    task: int
    full_at: int  # annotations
    barred: list[str]
    case: str


def queues_of(user: Any) -> list[Any]:
    """A group is named after a queue's marker. An account from before there were groups has every queue."""
    markers = list(user.groups.values_list("name", flat=True))
    projects = Project.objects.order_by("id")
    return [each for each in projects if not markers or any(marker in (each.description or "") for marker in markers)]


def queue_of(request: Any, number: int | None = None) -> Any:
    asked = str(number or request.GET.get("project"))
    if project := next((each for each in queues_of(request.user) if str(each.pk) == asked), None):
        return project
    raise RefusalError(NOT_THEIRS)


def tab_of(project: Any) -> Any:
    return project.views.filter(data__has_key="places").order_by("id").first()


def queue_list(request: Any, number: int) -> Any:
    project = get_object_or_404(Project, pk=number)
    tab = tab_of(project)
    if request.method == "GET":
        return JsonResponse({"places": tab and tab.data["places"]})
    tab = tab or project.views.create()
    tab.data = {"places": json.loads(request.body)["places"]}
    tab.save()
    return JsonResponse({})


def places_of(project: Any) -> list[Place]:
    """A queue that has no list yet is served by task number."""
    if tab := tab_of(project):
        return [Place(*each) for each in tab.data["places"]]
    return [Place(task, overlap, [], "") for task, overlap in project.tasks.order_by("id").values_list("id", "overlap")]


def waiting_for(user: Any, project: Any) -> list[tuple[Place, int]]:
    """What is left for this person, in order, each with the number of verdicts that it lacks."""
    given = dict(project.tasks.values_list("id").annotate(Count("annotations")))
    done, email = set(user.annotations.filter(project=project).values_list("task", flat=True)), user.email.lower()
    return [
        (place, lacking)
        for place in places_of(project)
        if place.task not in done and email not in place.barred
        if (lacking := place.full_at - given.get(place.task, place.full_at)) > 0
    ]


def _pick(user: Any, project: Any, waiting: list[tuple[Place, int]]) -> int:
    """A task that they began; else the first that enough colleagues do not have on screen; else the first."""
    held = [
        task
        for (queue, person), (task, until) in list(holds.items())
        if queue == project.pk and person != user.pk and until > time.monotonic()
    ]
    earliest: dict[str | int, tuple[int, int]] = {}
    for place, lacking in waiting:
        earliest.setdefault(place.case or place.task, (place.task, lacking))
    begun = set(user.drafts.filter(task__project=project).values_list("task", flat=True))
    return min(earliest.values(), key=lambda each: (each[0] not in begun, held.count(each[0]) >= each[1]))[0]


def next_task(request: Any, number: int | None = None) -> Any:
    user, project = request.user, queue_of(request, number)
    if (verdict := request.headers.get("X-Caremi-Verdict", "")).isdecimal():
        own = own_record(user.annotations.filter(project=project), int(verdict))
        return JsonResponse(as_seen_by(user, own.task) | {"default_selected_annotation": own.pk})
    with transaction.atomic():  # one at a time, so that each sees the other's hold
        if not (waiting := waiting_for(user, project)):
            raise RefusalError("目前的条目已全部完成。", 404)
        task = Task.objects.get(pk=_pick(user, project, waiting))
        holds[project.pk, user.pk] = (task.pk, time.monotonic() + HOLD_SECONDS)
        add_stream_history(task, user, project)
    return JsonResponse(as_seen_by(user, task))


def left(request: Any, number: int) -> Any:
    """The stream's counter. Asking for it renews the hold."""
    project = queue_of(request, number)
    if hold := holds.get((project.pk, request.user.pk)):
        holds[project.pk, request.user.pk] = (hold[0], time.monotonic() + HOLD_SECONDS)
    return JsonResponse({"left": len(waiting_for(request.user, project))})


def action(request: Any) -> Any:
    if request.GET.get("id") == "next_task":
        return next_task(request)
    if not request.user.is_superuser:
        raise RefusalError(CLOSED)
    return None


def add_to_queues(request: Any) -> Any:
    """An account from before there were groups also keeps the queues in which it has worked."""
    asked = json.loads(request.body)
    user = auth.get_user_model().objects.get(email__iexact=asked["email"])
    worked = [] if user.groups.exists() else user.annotations.values_list("project__description", flat=True).distinct()
    user.groups.add(*(Group.objects.get_or_create(name=marker)[0] for marker in [*asked["markers"], *worked] if marker))
    return JsonResponse({})


def as_seen_by(user: Any, task: Any) -> dict[str, Any]:
    return {
        "id": task.pk,
        "project": task.project_id,
        "data": task.data,
        "annotations": AnnotationSerializer(task.annotations.filter(completed_by=user), many=True).data,
        "drafts": AnnotationDraftSerializer(task.drafts.filter(user=user), many=True).data,
        "predictions": [],
        "allow_postpone": False,
    }


def own_record(records: Any, number: int) -> Any:
    if record := records.filter(pk=number).first():
        return record
    raise RefusalError("这不是您的记录，或者它已不存在。")
