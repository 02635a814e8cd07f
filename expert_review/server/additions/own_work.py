"""An expert's own tasks, verdicts and drafts."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
from typing import Any

from django.http import JsonResponse, QueryDict
from form_checks import refusal
from tasks.models import Task

from .queues import as_seen_by, holds, own_record, places_of, queue_of, tab_of
from .refusals import CLOSED, RefusalError

_FORM_FIELDS = ("result", "was_cancelled", "lead_time", "draft_id")


def _task(request: Any, number: int) -> Any:
    if not (task := Task.objects.filter(pk=number).first()):
        raise RefusalError("这一条已被撤回。请刷新页面，继续下一条。", 410)
    queue_of(request, task.project_id)
    return task


def _form(request: Any) -> dict[str, Any]:
    """Cuts the request down to what a form sends: other fields could name another author or task."""
    try:
        sent = json.loads(request.body)
        form = {name: sent[name] for name in _FORM_FIELDS if name in sent}
    except (ValueError, TypeError):
        raise RefusalError("提交的内容无法识别，没有保存。", 400) from None
    request._body, request.GET = json.dumps(form).encode(), QueryDict()
    request.META["CONTENT_TYPE"] = "application/json"
    return form


def _check(task: Any, form: dict[str, Any]) -> None:
    if reason := refusal(task.data, form.get("result") or [], bool(form.get("was_cancelled"))):
        raise RefusalError(reason, 400)


def seen_task(request: Any, number: int) -> Any:
    """Only one that was served to them: a later round would tell how a case ends."""
    user, task = request.user, _task(request, number)
    served = [each["taskId"] for history in user.histories.filter(project=task.project_id) for each in history.data]
    if number not in served and not user.annotations.filter(task=task).exists():
        raise RefusalError(CLOSED)
    return JsonResponse(as_seen_by(user, task))


def submit(request: Any, number: int) -> None:
    task, email = _task(request, number), request.user.email.lower()
    if any(place.task == number and email in place.barred for place in places_of(task.project)):
        raise RefusalError("您已对这一条给出过结论，它需要由其他专家判断。请刷新页面，继续下一条。")
    form = _form(request)
    _check(task, form)
    holds.pop((task.project_id, request.user.pk), None)
    if form.get("draft_id") and not request.user.drafts.filter(pk=form["draft_id"]).exists():
        request._body = json.dumps(form | {"draft_id": None}).encode()  # another tab has used it up


def own_verdict(request: Any, number: int) -> None:
    verdict = own_record(request.user.annotations, number)
    if request.method == "PATCH":
        _check(verdict.task, {"result": verdict.result, "was_cancelled": verdict.was_cancelled} | _form(request))


def take_back(request: Any, number: int) -> None:
    """As when a skip is undone. They have then not had their say, and may answer again."""
    verdict, email = own_record(request.user.annotations, number), request.user.email.lower()
    if tab := tab_of(verdict.project):
        for task, _, barred, _ in tab.data["places"]:
            if task == verdict.task_id and email in barred:
                barred.remove(email)
                tab.save()


def new_draft(request: Any, number: int, verdict: int | None = None) -> None:
    _task(request, number)
    if verdict:
        own_record(request.user.annotations, verdict)
    _form(request)


def own_draft(request: Any, number: int) -> None:
    own_record(request.user.drafts, number)
    if request.method == "PATCH":
        _form(request)
