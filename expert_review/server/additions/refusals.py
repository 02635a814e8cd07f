"""How a request is refused, in the expert's language."""

CLOSED = "专家账号不能使用这个页面或功能。"
NOT_THEIRS = "您的账号不在这个队列中。如需加入，请联系给您发链接的人。"


class RefusalError(Exception):
    def __init__(self, reason: str, status: int = 403) -> None:
        self.reason, self.status = reason, status
