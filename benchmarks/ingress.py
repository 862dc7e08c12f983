"""Deliveries a second: through `course serve` on loopback, and through the stages alone."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.cases.order_desk import OrderPlaced
from course_lib.ingress import EVENT_JSON, FrontDoor, new_secret, signed_headers
from course_lib.store import Store

EVENTS, SENDERS, RATE = 1000, 8, 10**6
SECRET = new_secret()
Delivery = tuple[dict[str, str], bytes]


def delivery(number: int) -> Delivery:
    data = {"order_id": f"A-{number}", "total": "12.50", "currency": "EUR"}
    event = {"specversion": "1.0", "id": str(number), "source": "/shop", "data": data}
    body = json.dumps(event | {"type": "com.example.order.placed"}).encode()
    return signed_headers(SECRET, "msg", time.time(), body) | {"content-type": EVENT_JSON}, body


def send(address: str, deliveries: Sequence[Delivery]) -> Counter[int]:
    statuses: Counter[int] = Counter()
    with closing(HTTPConnection(address)) as connection:
        for headers, body in deliveries:
            connection.request("POST", "/events", body, headers)
            response = connection.getresponse()
            response.read()
            statuses[response.status] += 1
    return statuses


def report(what: str, began: float, statuses: object = "") -> None:
    print(f"{what:32}{EVENTS / (time.perf_counter() - began):8,.0f} a second  {statuses}")


def over_http(db: Path, deliveries: Sequence[Delivery]) -> None:
    command = [sys.executable, "-m", "course_lib.cli", "serve", "--port=0", f"--rate={RATE}"]
    env = os.environ | {"COURSE_WEBHOOK_SECRET": SECRET}
    with subprocess.Popen([*command, f"--db={db}"], env=env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().decode().split("http://")[1].strip()
            shares = [deliveries[sender::SENDERS] for sender in range(SENDERS)]
            with ThreadPoolExecutor(SENDERS) as pool, Store(db) as store:
                began = time.perf_counter()
                statuses = sum(pool.map(partial(send, address), shares), Counter[int]())
                report("new, over HTTP", began, dict(statuses))
                while store.db.run("SELECT 1 FROM instances WHERE state IS NULL LIMIT 1"):
                    time.sleep(0.1)
                report("new, and run to the end", began)
                began = time.perf_counter()
                statuses = sum(pool.map(partial(send, address), shares), Counter[int]())
                report("duplicates, over HTTP", began, dict(statuses))
        finally:
            server.kill()


def main() -> None:
    deliveries = [delivery(number) for number in range(EVENTS)]
    with TemporaryDirectory() as folder:
        over_http(Path(folder, "orders.db"), deliveries)
    with Store(":memory:") as store:
        door = FrontDoor(store, SECRET, "order", 1, profile=OrderPlaced, rate=RATE)
        began = time.perf_counter()
        statuses = Counter(door.receive(*sent).status for sent in deliveries)
        report("new, no HTTP and no disk", began, dict(statuses))


if __name__ == "__main__":
    main()
