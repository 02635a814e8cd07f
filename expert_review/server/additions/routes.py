"""What each account may reach."""

# mypy: disable-error-code="import-not-found, import-untyped"

import re
from collections.abc import Callable
from typing import Any

from django.http import JsonResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from .middleware import Handler
from .own_work import new_draft, own_draft, own_verdict, seen_task, submit, take_back
from .pages import home, in_their_queue, log_in_again, log_out, only_themselves, past_verdicts, stock, stream
from .queues import action, add_to_queues, left, next_task, queue_list
from .refusals import CLOSED, RefusalError


def door(respond: Handler) -> Handler:
    """Middleware. An expert reaches what `FOR_EXPERTS` lists, and nothing else."""

    def middleware(request: Any) -> Any:
        try:
            if answered := _admit(request):
                add_never_cache_headers(answered)  # or "Back" would show it to the next person
            return answered or respond(request)
        except RefusalError as error:
            if request.path.startswith("/api/"):
                refused = {"detail": error.reason}
                return JsonResponse(refused, status=error.status, json_dumps_params={"ensure_ascii": False})
            return render(request, "door/refused.html", {"reason": error.reason}, status=error.status)

    return middleware


def _admit(request: Any) -> Any:
    """The reply, or None where Label Studio is to give it."""
    try:
        by_token = TokenAuthentication().authenticate(request)
    except AuthenticationFailed:
        by_token = None
    user = request.user = by_token[0] if by_token else request.user
    # A page names its doctor, so that it cannot submit as someone who has since logged in in another tab.
    if request.headers.get("X-Caremi-User", str(user.pk)) != str(user.pk):
        raise RefusalError("登录已过期，请重新登录。", 401)
    if not user.is_authenticated:
        return None
    if not user.is_superuser and (by_token or getattr(request, "is_jwt", False)):
        raise RefusalError("专家账号只能用密码登录。")
    for methods, pattern, handler in FOR_ADMINISTRATOR if user.is_superuser else FOR_EXPERTS:
        if request.method in methods.split() and (match := re.fullmatch(f"/{pattern}/?", request.path, re.ASCII)):
            return handler(request, *map(int, match.groups()))
    if user.is_superuser:
        return None
    raise RefusalError(CLOSED)


Route = tuple[str, str, Callable[..., Any]]  # methods, path, and what checks or answers the request
_FOR_BOTH: list[Route] = [
    ("GET POST", "user/login", log_in_again),
    ("GET", "logout", log_out),
    ("GET", r"api/projects/(\d+)/next", next_task),
    ("POST", "api/dm/actions", action),
]
FOR_ADMINISTRATOR: list[Route] = [
    *_FOR_BOTH,
    ("GET PUT", r"api/caremi/queues/(\d+)", queue_list),
    ("POST", "api/caremi/members", add_to_queues),
]
FOR_EXPERTS: list[Route] = [
    *_FOR_BOTH,
    ("GET", "", home),
    ("GET", "projects", lambda request: redirect("/")),
    ("GET", r"projects/(\d+)/data", stream),
    ("GET", r"projects/(\d+)/verdicts", past_verdicts),
    ("GET", r"api/projects/(\d+)/left", left),
    ("GET", r"api/projects/(\d+)(?:/label-stream-history)?", in_their_queue),
    ("GET", "api/dm/(?:project|columns)", in_their_queue),
    ("GET", r"api/tasks/(\d+)", seen_task),
    ("POST", r"api/tasks/(\d+)/annotations", submit),
    ("GET PATCH", r"api/annotations/(\d+)", own_verdict),
    ("DELETE", r"api/annotations/(\d+)", take_back),
    ("POST", r"api/annotations/(\d+)/convert-to-draft", take_back),
    ("POST", r"api/tasks/(\d+)/drafts", new_draft),
    ("POST", r"api/tasks/(\d+)/annotations/(\d+)/drafts", new_draft),
    ("PATCH DELETE", r"api/drafts/(\d+)", own_draft),
    (
        "GET",
        r"(?:api/current-user/whoami|api/version|favicon\.ico|sw(?:-fallback)?\.js|(?:static|react-app)/.+)",
        stock,
    ),
    ("GET", "api/users", only_themselves),
]
