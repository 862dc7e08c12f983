"""The services as a process sees them: calls, and none of the records behind them."""

from typing import Any, cast

from course_lib.cases.invoices import Services
from course_lib.cases.invoices.services import CALLS

_CALLS = [call.split(".") for call in CALLS]


class _Client:
    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        path = vars(self).get("_path")
        raise AttributeError(
            f"A workflow cannot use `{path}.{name}`. It sees no records, and has only these "
            f"calls: {', '.join(CALLS)}."
        )


def clients_of(services: Services) -> Services:
    """New for each process, so that what a handler stores on them dies in a crash."""
    clients = vars(whole := _Client("services"))
    for service, action in _CALLS:
        client = clients.setdefault(service, _Client(f"services.{service}"))
        setattr(client, action, getattr(getattr(services, service), action))
    return cast(Services, whole)
