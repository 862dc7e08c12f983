"""Run a workflow definition on Temporal. The names here can be imported without its SDK."""

from course_lib.bridges.temporal.server import dev_server, missing, on_dev_server
from course_lib.bridges.temporal.shop import Shop, two_workers

__all__ = ["Shop", "dev_server", "missing", "on_dev_server", "two_workers"]
