import asyncio
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from decimal import Decimal
from functools import partial
from itertools import combinations, permutations

import networkx as nx

from course_lib import RateLimiter, TaskFailed, resolve_levels, run_dag


def now():
    return asyncio.get_running_loop().time()


# conflicts


def digraph(tasks):
    return nx.DiGraph({name: task["deps"] for name, task in tasks.items()})


def unordered(tasks, a, b):
    return not nx.has_path(digraph(tasks), a, b) and not nx.has_path(digraph(tasks), b, a)


def disturbs(a, b):
    return set(a["writes"]) & {*b["reads"], *b["writes"]}


def finder(overlap=unordered, clash=disturbs, pairs=permutations):
    return lambda tasks: [
        (a, b) for a, b in pairs(tasks, 2) if clash(tasks[a], tasks[b]) and overlap(tasks, a, b)
    ]


def same_level(tasks, a, b):
    return any(a in level and b in level for level in resolve_levels(tasks))


def no_edge(tasks, a, b):
    return a not in tasks[b]["deps"] and b not in tasks[a]["deps"]


def touch_the_same(a, b):
    return {*a["reads"], *a["writes"]} & {*b["reads"], *b["writes"]}


# worst_order


def pays_last(workers):
    return [*workers, *(name for name in reversed(workers) for _ in range(2)), *workers * 2]


def first_two_only(workers):
    return pays_last(workers[:2]) + workers[2:] * 4


# post_batch


def poster(lock_for, *, convert_inside=False, delay=0):
    async def post_batch(invoices, books):
        locks = defaultdict(asyncio.Lock)

        async def post(place, invoice):
            euros = 0 if convert_inside else await books.in_euros(invoice)
            await asyncio.sleep(place * delay)
            async with lock_for(locks, invoice["account"]):
                euros += await books.in_euros(invoice) if convert_inside else 0
                await books.write(invoice["account"], await books.read(invoice["account"]) + euros)

        await asyncio.gather(*(post(*pair) for pair in enumerate(invoices)))

    return post_batch


def own_lock(locks, account):
    return locks[account]


def no_lock(locks, account):
    return nullcontext()


async def as_they_complete(invoices, books):
    locks = defaultdict(asyncio.Lock)

    async def post(invoice):
        euros = await books.in_euros(invoice)
        async with locks[invoice["account"]]:
            await books.write(invoice["account"], await books.read(invoice["account"]) + euros)

    for posting in asyncio.as_completed([post(invoice) for invoice in invoices]):
        await posting


async def in_three_stages(invoices, books):
    accounts = list({invoice["account"] for invoice in invoices})
    balances = dict(zip(accounts, await asyncio.gather(*map(books.read, accounts)), strict=True))
    amounts = await asyncio.gather(*map(books.in_euros, invoices))
    for invoice, euros in zip(invoices, amounts, strict=True):
        balances[invoice["account"]] += euros
    await asyncio.gather(*map(books.write, balances, balances.values()))


async def lock_for_each_call(invoices, books):
    lock = asyncio.Lock()

    async def post(invoice):
        euros = await books.in_euros(invoice)
        async with lock:
            balance = await books.read(invoice["account"])
        async with lock:
            await books.write(invoice["account"], balance + euros)

    await asyncio.gather(*map(post, invoices))


def in_cents(whole, kind=float):
    async def post_batch(invoices, books):
        async def post(account):
            mine = [books.in_euros(each) for each in invoices if each["account"] == account]
            amounts = await asyncio.gather(books.read(account), *mine)
            await books.write(account, kind(sum(whole(100 * euros) for euros in amounts)) / 100)

        await asyncio.gather(*map(post, {invoice["account"] for invoice in invoices}))

    return post_batch


def totalling(add):
    async def post_batch(invoices, books):
        totals = Counter()

        async def convert(invoice):
            totals[invoice["account"]] += await books.in_euros(invoice)

        async def post(account):
            await books.write(account, add(await books.read(account), totals[account]))

        await asyncio.gather(*map(convert, invoices))
        await asyncio.gather(*map(post, totals))

    return post_batch


async def amounts_in_a_set(invoices, books):
    async def post(account):
        mine = [invoice for invoice in invoices if invoice["account"] == account]
        amounts = set(await asyncio.gather(*map(books.in_euros, mine)))
        await books.write(account, await books.read(account) + sum(amounts))

    await asyncio.gather(*map(post, dict.fromkeys(invoice["account"] for invoice in invoices)))


async def unawaited(invoices, books):
    asyncio.create_task(in_three_stages(invoices, books))


async def shared_running_balance(invoices, books):
    """Every write has the latest sum when it is issued, but writes can land in any order."""
    balances = {a: await books.read(a) for a in dict.fromkeys(i["account"] for i in invoices)}

    async def post(invoice):
        euros = await books.in_euros(invoice)
        balances[invoice["account"]] += euros
        await books.write(invoice["account"], balances[invoice["account"]])

    await asyncio.gather(*map(post, invoices))


async def never_releases(invoices, books):
    lock = asyncio.Lock()

    async def post(invoice):
        await lock.acquire()
        await in_three_stages([invoice], books)

    await asyncio.gather(*map(post, invoices))


LOCKS = defaultdict(asyncio.Lock)


# call_all


def caller(first, second):
    async def call_all(calls, limits, total, send):
        places = {api: asyncio.Semaphore(limit) for api, limit in limits.items()}
        places |= {"total": asyncio.Semaphore(total), None: nullcontext()}

        async def call(api, invoice):
            outer, inner = (places[api if name == "api" else name] for name in (first, second))
            async with outer, inner:
                return await send(api, invoice)

        return await asyncio.gather(*(call(*pair) for pair in calls))

    return call_all


async def polling_calls(calls, limits, total, send):
    busy = Counter()

    async def call(api, invoice):
        while busy[api] == limits[api] or busy.total() == total:
            await asyncio.sleep(0.2)
        busy[api] += 1
        reply = await send(api, invoice)
        busy[api] -= 1
        return reply

    return (await asyncio.gather(*(call(*pair) for pair in reversed(calls))))[::-1]


async def scheduling_calls(calls, limits, total, send):
    tasks, busy = {}, {}
    while len(tasks) < len(calls) or busy:
        for place, (api, invoice) in enumerate(calls):
            room = len(busy) < total and list(busy.values()).count(api) < limits[api]
            if room and place not in tasks:
                tasks[place] = asyncio.create_task(send(api, invoice))
                busy[tasks[place]] = api
        done, _ = await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)
        busy = {task: api for task, api in busy.items() if task not in done}
    return tuple(tasks[place].result() for place in range(len(calls)))


async def replies_as_they_come(calls, limits, total, send):
    replies = []

    async def noting(api, invoice):
        replies.append(await send(api, invoice))

    await caller("api", "total")(calls, limits, total, noting)
    return replies


async def replies_by_invoice(calls, limits, total, send):
    invoices = [invoice for _, invoice in calls]
    replies = await caller("api", "total")(calls, limits, total, send)
    return list(dict(zip(invoices, replies, strict=True)).values())


async def in_batches(calls, limits, total, send):
    size, replies = min(total, *limits.values()), []
    for start in range(0, len(calls), size):
        replies += await asyncio.gather(*(send(*pair) for pair in calls[start : start + size]))
    return replies


async def fifty_at_a_time(calls, limits, total, send):
    batches = [calls[start : start + 50] for start in range(0, len(calls), 50)]
    return [r for batch in batches for r in await scheduling_calls(batch, limits, total, send)]


async def with_workers(calls, limits, total, send):
    tasks = {str(pair): {"deps": [], "fn": partial(send, *pair)} for pair in calls}
    return list((await run_dag(tasks, workers=min(total, sum(limits.values())))).values())


# import_scans


async def worker_pool(scans, read, save, licences):
    todo, saves = list(scans), []

    async def worker(pool):
        while todo:
            scan = todo.pop()
            try:
                text = await asyncio.get_running_loop().run_in_executor(pool, read, scan)
            except Exception:
                todo.clear()
                raise
            saves.append(asyncio.create_task(save(scan, text)))

    with ThreadPoolExecutor(licences) as pool:
        ends = await asyncio.gather(*map(worker, [pool] * licences), return_exceptions=True)
    await asyncio.gather(*saves)
    for error in filter(None, ends):
        raise error


async def in_a_small_default_pool(scans, read, save, licences):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(licences))
    failed = []

    def read_unless_failed(scan):
        try:
            return None if failed else read(scan)
        except Exception:
            failed.append(scan)
            raise

    async def one(scan):
        if (text := await asyncio.to_thread(read_unless_failed, scan)) is not None:
            await save(scan, text)

    await patiently(*map(one, scans))


def importer(
    *,
    run=asyncio.to_thread,
    hold=False,
    finish=asyncio.gather,
    stops=True,
    spare=0,
    catches=Exception,
):
    async def import_scans(scans, read, save, licences):
        licence, failed = asyncio.Semaphore(licences + spare), []

        async def one(scan):
            async with licence:
                if failed and stops:
                    return
                try:
                    text = await run(read, scan)
                except catches:
                    failed.append(scan)
                    raise
                if hold:
                    await save(scan, text)
            if not hold:
                await save(scan, text)

        await finish(*map(one, scans))

    return import_scans


async def skipping_blanks(scans, read, save, licences):
    async def save_if_any(scan, text):
        if text:
            await save(scan, text)

    await worker_pool(scans, read, save_if_any, licences)


async def with_few_savers(scans, read, save, licences):
    savers = asyncio.Semaphore(2 * licences)

    async def save_in_turn(scan, text):
        async with savers:
            await save(scan, text)

    await worker_pool(scans, read, save_in_turn, licences)


async def on_the_loop(read, scan):
    return read(scan)


async def patiently(*work):
    for error in filter(None, await asyncio.gather(*work, return_exceptions=True)):
        raise error


async def in_a_group(*work):
    async with asyncio.TaskGroup() as group:
        for one in work:
            group.create_task(one)


async def through_run_dag(scans, read, save, licences):
    tasks = {scan: {"deps": [], "fn": partial(read, scan)} for scan in scans}
    tasks |= {f"save {scan}": {"deps": [scan], "fn": partial(save, scan)} for scan in scans}
    try:
        await run_dag(tasks, workers=licences)
    except TaskFailed as failure:
        raise failure.error from None


# limited


def line_by_line(send, quota, per):
    """A semaphore with a place for each line, given back by a timer."""
    places, queue = asyncio.Semaphore(quota), asyncio.Lock()

    async def submit(invoice):
        async with queue:
            for _ in range(invoice["lines"]):
                await places.acquire()
            while (reply := await send(invoice))["status"] != 200:
                await asyncio.sleep(reply["retry_after"] + 0.01)
            for _ in range(invoice["lines"]):
                asyncio.get_running_loop().call_later(per + 0.01, places.release)
            return reply

    return submit


def polling_with_tickets(send, quota, per):
    line, accepted = [], []

    async def submit(invoice):
        line.append(invoice)
        while True:
            used = sum(lines for at, lines in accepted if now() - at < per)
            if line[0] is not invoice or used + invoice["lines"] > quota:
                await asyncio.sleep(0.2)
            elif (reply := await send(invoice))["status"] == 429:
                await asyncio.sleep(reply["retry_after"])
            else:
                accepted.append((now(), line.pop(0)["lines"]))
                return reply

    return submit


def with_a_dispatcher(send, quota, per):
    queue, direct = asyncio.Queue(), limiter(lock=nullcontext)(send, quota, per)

    async def dispatch():
        while True:
            invoice, reply = await queue.get()
            reply.set_result(await direct(invoice))

    async def submit(invoice):
        queue.put_nowait((invoice, reply := dispatcher.get_loop().create_future()))
        return await reply

    dispatcher = asyncio.create_task(dispatch())
    return submit


def limiter(*, lock=asyncio.Lock, pause=lambda asked: asked, tries=1000, refusals_count=False):
    def limited(send, quota, per):
        queue, window = lock(), []

        async def submit(invoice):
            async with queue:
                for _ in range(tries):
                    while sum(n for end, n in window if end > now()) + invoice["lines"] > quota:
                        await asyncio.sleep(min(end for end, _ in window if end > now()) - now())
                    reply = await send(invoice)
                    if reply["status"] == 200 or refusals_count:
                        window.append((now() + per, invoice["lines"]))
                    if reply["status"] == 200:
                        break
                    await asyncio.sleep(pause(reply["retry_after"]))
                return reply

        return submit

    return limited


def around_the_library(waits):
    def limited(send, quota, per):
        rate, queue = RateLimiter(quota, per), asyncio.Lock()

        async def submit(invoice):
            async with queue:
                for _ in range(waits(invoice)):
                    await rate.wait()
                while (reply := await send(invoice))["status"] == 429:
                    await asyncio.sleep(reply["retry_after"])
                return reply

        return submit

    return limited


def fixed_windows(send, quota, per):
    queue, used = asyncio.Lock(), Counter()

    async def submit(invoice):
        async with queue:
            if used[now() // per] + invoice["lines"] > quota:
                await asyncio.sleep(per - now() % per)
            used[now() // per] += invoice["lines"]
            return await send(invoice)

    return submit


async def limited_is_async(send, quota, per):
    return line_by_line(send, quota, per)


RIGHT = {
    "conflicts": [finder(), lambda tasks: set(map(frozenset, finder()(tasks)))],
    "worst_order": [pays_last],
    "post_batch": [poster(own_lock), in_three_stages, as_they_complete, in_cents(round, Decimal)],
    "call_all": [polling_calls, scheduling_calls],
    "import_scans": [worker_pool, in_a_small_default_pool, importer(finish=patiently)],
    "burst": [lambda calls, per: (100 + per - 0.01,) * (2 * calls) + (100,)],
    "limited": [line_by_line, polling_with_tickets, with_a_dispatcher],
}
WRONG = {
    "conflicts": [
        (finder(overlap=no_edge), "a chain of dependencies keeps them apart"),
        (finder(overlap=lambda *_: True), "a dependency keeps them apart"),
        (finder(clash=touch_the_same), "Two readers"),
        (finder(clash=lambda a, b: set(a["writes"]) & set(b["writes"])), "a reader and a writer"),
        (finder(pairs=combinations), "a reader and a writer"),
        (finder(overlap=same_level), "different levels"),
    ],
    "worst_order": [
        (lambda workers: sorted(workers * 4), "already claimed"),
        (lambda workers: pays_last(workers)[: 3 * len(workers)], "gets 3 of the 4 turns"),
        (lambda workers: pays_last(["north", "south"]), "no worker's"),
        (first_two_only, "already claimed"),
        (lambda workers: workers * 4, "overwritten before it checks"),
    ],
    "post_batch": [
        (poster(own_lock, convert_inside=True), "Conversions wait their turn"),
        (poster(lambda locks, account: locks["all"]), "One account waits for another"),
        (poster(lambda locks, account: LOCKS[account]), "Create them inside your function"),
        (poster(no_lock, delay=2), "A posting is lost"),
        (in_cents(int), "A balance is wrong"),
        (lock_for_each_call, "A posting is lost"),
        (shared_running_balance, "A posting is lost"),
        (totalling(lambda balance, total: balance + total), "reads `total` before it waits"),
        (totalling(lambda balance, total: total), "A balance is wrong"),
        (amounts_in_a_set, "A balance is wrong"),
        (unawaited, "Nothing has been posted"),
        (never_releases, "deadlocks"),
        (poster(lambda locks, account: asyncio.Lock()), "4 of 6 interleavings go wrong"),
    ],
    "call_all": [
        (caller("api", None), "than the total allows"),
        (with_workers, "An API has more calls at once"),
        (replies_as_they_come, "not in the order"),
        (replies_by_invoice, "one reply for each call"),
        (fifty_at_a_time, "waits although there is room"),
        (in_batches, "waits although there is room"),
        (caller("total", "api"), "holding a place that it cannot use yet"),
    ],
    "import_scans": [
        (importer(run=on_the_loop), "called on the event loop"),
        (importer(finish=patiently, spare=9), "than there are licences"),
        (importer(finish=patiently, hold=True), "Saving needs no licence"),
        (importer(finish=patiently, stops=False), "new read starts after one has failed"),
        (importer(finish=partial(asyncio.gather, return_exceptions=True)), "as if all were well"),
        (importer(finish=in_a_group), "a thread cannot be cancelled"),
        (importer(finish=patiently, catches=ValueError), "raises FileNotFoundError"),
        (skipping_blanks, "blank"),
        (with_few_savers, "A text waits to be saved"),
        (through_run_dag, "A text waits to be saved"),
        (importer(), "ends while work is still under way"),
    ],
    "burst": [
        (lambda calls, per: [0] * 2 * calls, "The limiter holds"),
        (lambda calls, per: [per - 1] * calls + [per] * calls, "The limiter holds"),
        (lambda calls, per: [-1] * calls + [0] * calls, "out of range"),
        (lambda calls, per: [0, per - 1] + [per] * calls, "not by as much as it can be"),
    ],
    "limited": [
        (around_the_library(lambda invoice: 1), "More lines are sent"),
        (around_the_library(lambda invoice: invoice["lines"]), "More lines are sent"),
        (fixed_windows, "More invoices are sent"),
        (limiter(lock=nullcontext), "overtakes"),
        (limiter(pause=lambda asked: 0), "sent again too soon"),
        (limiter(pause=lambda asked: 10), "Wait only as long as `retry_after` says"),
        (limiter(pause=lambda asked: asked or 1), "waits longer than it has to"),
        (limiter(pause=lambda asked: round(asked, 2)), "before that is over"),
        (lambda send, quota, per: limiter()(send, quota, int(per)), "counts for another"),
        (limiter(tries=3), "is given up"),
        (limited_is_async, "is a plain `def`"),
        (limiter(refusals_count=True), "A refusal uses up no quota"),
    ],
}

STILL_RIGHT = {
    # The two extra callers wait for the reset, and then fill the same window.
    "burst": ["calls - 1 => calls + 1"],
}
