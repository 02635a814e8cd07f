"""The pages that an expert sees, and logging in and out."""

# mypy: disable-error-code="import-not-found, import-untyped"

import re
from html import unescape
from typing import Any
from urllib.parse import quote

from django.contrib import auth
from django.core.paginator import Paginator
from django.http import JsonResponse
from django.shortcuts import redirect, render
from django.utils.html import strip_tags
from users.serializers import UserSerializer

from .queues import queue_of, queues_of, waiting_for
from .refusals import CLOSED, RefusalError


def home(request: Any) -> Any:
    user = request.user
    queues = [
        {"project": each, "left": len(waiting_for(user, each)), "done": user.annotations.filter(project=each).count()}
        for each in queues_of(user)
    ]
    return render(request, "door/home.html", {"queues": queues})


def past_verdicts(request: Any, number: int) -> Any:
    project = queue_of(request, number)
    verdicts = request.user.annotations.filter(project=project).select_related("task").order_by("-id")
    page = Paginator(verdicts, 50).get_page(request.GET.get("page"))
    rows = [{"verdict": each, "text": _gist(each.task.data), "said": _said(project, each)} for each in page]
    return render(request, "door/verdicts.html", {"project": project, "page": page, "rows": rows})


def _gist(data: dict[str, Any]) -> str:
    shown = data.get("answer") or data.get("turns") or ""
    return str(data.get("truth") or unescape(strip_tags(shown.replace("</", " </"))))


def _said(project: Any, verdict: Any) -> str:
    """The chosen options, in the form's words."""
    controls = project.get_parsed_config()
    words = [
        label["value"]
        for region in verdict.result or []
        for choice in region.get("value", {}).get("choices", [])
        if (label := controls.get(region.get("from_name"), {}).get("labels_attrs", {}).get(choice))
    ]
    return "跳过" if verdict.was_cancelled else "，".join(words)


def log_in_again(request: Any) -> Any:
    """Label Studio would go on as whoever is logged in, and a computer may be shared."""
    if request.method == "POST":
        return auth.logout(request)
    return render(request, "door/who.html", {"onward": _onward(request)})


def log_out(request: Any) -> Any:
    auth.logout(request)
    return redirect(f"/user/login/?next={quote(_onward(request))}")


def _onward(request: Any) -> str:
    asked = request.GET.get("next", "")
    return asked if re.fullmatch(r"/projects/\d+/data[\w/?=&]*", asked) else "/"


def stream(request: Any, number: int) -> None:
    queue_of(request, number)
    if request.GET.get("labeling") != "1":
        raise RefusalError(CLOSED)


def in_their_queue(request: Any, number: int | None = None) -> None:
    queue_of(request, number)


def stock(request: Any) -> None:
    """Label Studio's own reply holds nothing of anyone else's."""


def only_themselves(request: Any) -> Any:
    return JsonResponse([UserSerializer(request.user).data], safe=False)
