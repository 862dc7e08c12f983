"""The cost of admitting an event into a ledger of a million, beside an empty one."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from course_lib import DedupLedger


def admit(ledger: DedupLedger) -> float:
    event_id = f"{random.getrandbits(128):032x}"  # scattered over the index, as a UUID is
    began = time.perf_counter()
    ledger.admit("/shop", event_id, {"order_id": event_id, "total": "12.50"})
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with DedupLedger(Path(folder, "full.db")) as full, full.db.transaction():
            for _ in range(1_000_000):
                admit(full)
        began = time.perf_counter()
        with DedupLedger(Path(folder, "full.db")) as full:
            print(f"opening a ledger of a million: {(time.perf_counter() - began) * 1000:.1f} ms")
            with DedupLedger(Path(folder, "empty.db")) as empty:
                pairs = [(admit(empty), admit(full)) for _ in range(1000)]
    small, large = (median(times) * 1000 for times in zip(*pairs, strict=True))
    print(
        f"admitting: {small:.2f} ms when empty, {large:.2f} ms when full, {large / small:.2f} times"
    )


if __name__ == "__main__":
    main()
