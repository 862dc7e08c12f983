"""Answers made from a model solution by a small edit. test_edited_solutions.py tries them.

An edit is a text in the solution's cell, and what takes its place.
"""

BEGIN = "### BEGIN SOLUTION"
OLD_ARROWS = (  # the dependencies that these names had when the answer first met them
    'deps = globals().setdefault(repr([*tasks]), {n: t["deps"] for n, t in tasks.items()})\n'
    '    tasks = {n: t | {"deps": deps[n]} for n, t in tasks.items()}'
)
ALL_SCANS = "await asyncio.gather(*map(import_one, scans))"
EVERY_TASK = "await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})"
ALL_CALLS = "return await asyncio.gather(*(call(api, invoice) for api, invoice in calls))"


def saving_apart(key, awaited):
    """An edit of `import_scans` that keeps its saves in a dict, and waits for some of them."""
    return (
        f"await save(scan, text)\n\n    {ALL_SCANS}",
        f"saves[{key}] = asyncio.create_task(save(scan, text))\n\n    saves = {{}}\n"
        f"    {ALL_SCANS}\n    await asyncio.gather(*[*saves.values()][{awaited}])",
    )


WRONG = {  # each edit ends with words from the message that it must get
    "broken_edges": [
        ("for name in order:", "for name in order or tasks:", "is taken to break an edge"),
        ("dep not in has_run", "dep not in ' '.join(has_run)", "broken edge is missing"),
        ('["deps"] if', '["deps"][:3] if', "broken edge is missing"),
        ("for name in order:", "for name in order[:10]:", "broken edge is missing"),
        (
            "    return broken",
            "    return broken if not order or len(order) > 1 else set()",
            "left out goes unnoticed",
        ),
        (BEGIN, OLD_ARROWS, "broken edge is missing"),
    ],
    "blocked_by": [
        (
            "dep in without_result",
            "dep.startswith(failed) or dep in without_result",
            "is taken to be blocked",
        ),
        ("topo_sort(tasks)", "list(tasks) * 5", "An indirect dependant is missing"),
        ("topo_sort(tasks)", "list(tasks) * 10", "An indirect dependant is missing"),
        ('["deps"])', '["deps"][:2])', "direct dependant is missing"),
        (BEGIN, OLD_ARROWS, "direct dependant is missing"),
    ],
    "wire": [
        (
            "validate_dag(tasks)",
            'validate_dag({n:{"deps":t["deps"][:2]} for n,t in tasks.items()})',
            "that cannot run is accepted",
        ),
        (
            "p.default is inspect.Parameter.empty",
            "p.default in (inspect.Parameter.empty, ...)",
            "is taken for a dependency",
        ),
        (
            "if fn.__name__ in tasks:",
            'if fn.__name__ in tasks and tasks[fn.__name__]["fn"] is not fn:',
            "with one name are accepted",
        ),
        (
            "p.default is inspect.Parameter.empty",
            'p.default is inspect.Parameter.empty or p.default == ""',
            "taken for a dependency",
        ),
        (
            "p.default is inspect.Parameter.empty",
            "p.default is inspect.Parameter.empty or p.kind is p.KEYWORD_ONLY",
            "sound graph are refused",
        ),
        (
            "p.default is inspect.Parameter.empty",
            "p.default is inspect.Parameter.empty and p.kind is p.POSITIONAL_OR_KEYWORD",
            "missing from the dependencies",
        ),
        (
            "p.default is inspect.Parameter.empty",
            "p.default is p.annotation is inspect.Parameter.empty",
            "missing from the dependencies",
        ),
        (
            "p.default is inspect.Parameter.empty",
            'p.default is inspect.Parameter.empty and p.name[0] != "_"',
            "cannot run is accepted",
        ),
        ("__name__", "__qualname__", "sound graph are refused"),
        (
            "in functions:",
            "in filter(inspect.iscoroutinefunction, functions):",
            "sound graph are refused",
        ),
        (
            "if fn.__name__ in tasks:",
            "if fn.__name__.lower() in map(str.lower, tasks):",
            "sound graph are refused",
        ),
        (
            "    validate_dag(tasks)",
            "    if len(tasks) > 1:\n        validate_dag(tasks)",
            "cannot run is accepted",
        ),
        (
            "if fn.__name__ in tasks:",
            'if tasks.get(fn.__name__, {}).get("deps"):',
            "one name are accepted",
        ),
        (
            "[p.name for p in parameters if p.default is inspect.Parameter.empty]",
            "fn.__code__.co_varnames[: max(0, fn.__code__.co_argcount"
            " - len(fn.__defaults__ or fn.__kwdefaults__ or ()))]",
            "missing from the dependencies",
        ),
    ],
    "rerun_plan": [
        ("for name in reversed(order):", "for name in list(tasks) * 4:", "missing from the plan"),
        ("    for name in order:", "    for name in list(tasks) * 4:", "missing from the plan"),
        (
            "if name in needed:",
            "if name in needed and name not in changed:",
            "missing from the plan",
        ),
        (
            'needed.update(tasks[name]["deps"])',
            'needed.update(tasks[name]["deps"][:2])',
            "missing from the plan",
        ),
        (BEGIN, OLD_ARROWS, "missing from the plan"),
    ],
    "triage": [
        (
            "if dep in tasks and dep not in seen:",
            "if dep not in tasks:\n                break\n            if dep not in seen:",
            'not reported as "cycle"',
        ),
        ("while to_visit:", "while to_visit and len(seen) < 10:", "a problem is missing"),
        ('for dep in task["deps"]):', 'for dep in task["deps"][:2]):', 'not reported as "unknown"'),
        (
            'if any(dep not in tasks for dep in task["deps"]):',
            ('if name not in task["deps"] and any(dep not in tasks for dep in task["deps"]):'),
            'not reported as "unknown"',
        ),
        (
            'if any(dep not in tasks for dep in task["deps"]):',
            'if any(dep not in " ".join(tasks) for dep in task["deps"]):',
            'not reported as "unknown"',
        ),
        (
            "return behind | causes",
            "return behind | causes if tasks else None",
            "that was asked for",
        ),
        (BEGIN, OLD_ARROWS, "that can run is reported"),
    ],
    "best_offer": [
        (
            "best, soonest = None",
            "offers = offers if len(tasks)>1 else {}\n    best, soonest = None",
            "that helps is turned down",
        ),
        (
            "soonest - total >= 1e-6",
            "round(total,4) < round(soonest,4)",
            "offer shortens the run more",
        ),
        ("soonest - total >= 1e-6", "total < soonest - 0.5", "shortens the run more"),
        ("soonest - total >= 1e-6", "int(total) < int(soonest)", "helps is turned down"),
        ("soonest - total >= 1e-6", "total < soonest * 0.99", "shortens the run more"),
        (
            "offers.items():",
            "sorted(offers.items(), key=lambda o: o[1] - durations[o[0]])[:4]:",
            "helps is turned down",
        ),
        ("soonest - total >= 1e-6", "total < min(soonest - 1e-6, 1000)", "helps is turned down"),
        ("soonest - total >= 1e-6", "total < soonest", "count as equal"),
        ("soonest - total >= 1e-6", "round(total, 6) < round(soonest, 6)", "count as equal"),
        (BEGIN, OLD_ARROWS, "does not shorten the run"),
    ],
    "slack": [
        (
            "{name: latest_end[name] - earliest_end[name]",
            "{name: round(latest_end[name] - earliest_end[name], 4)",
            "slack is too small",
        ),
        (
            "{name: latest_end[name] - earliest_end[name]",
            "{name: (s if (s := latest_end[name] - earliest_end[name]) > 0.01 else 0)",
            "slack is too small",
        ),
        (
            "max(earliest_end.values(), default=0)",
            "min(9999, max(earliest_end.values()))",
            "is negative or infinite",
        ),
        (BEGIN, OLD_ARROWS, "slack is too small"),
    ],
    "carry_on": [
        (
            "*[results[dep] for dep in deps]",
            "*[results[dep] for dep in deps if len(deps)==1 or results[dep] is not None]",
            "the results, in `deps` order",
        ),
        (
            'await tasks[name]["fn"](*[results[dep] for dep in deps])',
            'await (tasks[name].get("job") or tasks[name].setdefault("job", asyncio.create_task('
            'tasks[name]["fn"](*[results[dep] for dep in deps]))))',
            "has run this same dict before",
        ),
        ("return states", "await asyncio.sleep(1); return states", "all the tasks have ended"),
        (
            "except Exception:",
            "except ExceptionGroup: raise\n            except Exception:",
            "gets out of the runner",
        ),
        (
            'await tasks[name]["fn"](*[results[dep] for dep in deps])',
            ('await asyncio.wait_for(tasks[name]["fn"](*[results[dep] for dep in deps]), 3600)'),
            "at work is cancelled",
        ),
        (
            "except Exception:",
            (
                "except (TimeoutError, KeyError):\n"
                "                pass\n"
                "            except Exception:"
            ),
            "not say what happened",
        ),
        (
            "except Exception:",
            (
                "except OSError:\n"
                "                await tasks[name]['fn'](*[results[d] for d in deps])\n"
                "            except Exception:"
            ),
            "out of the runner",
        ),
        (
            'states[name] = "done"',
            'states[name] = "failed" if results[name] is False else "done"',
            "could run never does",
        ),
        (
            "            await settled[dep].wait()",
            (
                "            while not settled[dep].is_set():\n"
                "                await asyncio.sleep(0.0625)"
            ),
            "ready is kept waiting",
        ),
        (
            'all(states[dep] == "done" for dep in deps)',
            'all(results.get(dep, 1) != [] and states[dep] == "done" for dep in deps)',
            "could run never does",
        ),
        ("return states", f"{EVERY_TASK}; return states", "only for your own tasks"),
        (
            'results[name] = await tasks[name]["fn"](*[results[dep] for dep in deps])',
            'fn = tasks[name]["fn"]; '
            'results[fn] = await fn(*[results[tasks[dep]["fn"]] for dep in deps])',
            'have the same "fn"',
        ),
    ],
    "timetable": [
        ("free = workers -", "free = min(workers,10) -", "while a task is ready"),
        ("key=urgency.get", "key=lambda n: urgency[n] // 5", "urgent has to wait"),
        ("free = workers -", "free = min(workers, 4) -", "a task is ready"),
        ("now = min(end for end in ends.values() if end > now)", "now += 5", "a task is ready"),
        ("ends[name] <= now}", "ends[name] <= now + 1}", "its dependency has ended"),
        ("reversed(topo_sort(tasks))", "list(tasks) * 3", "urgent has to wait"),
        ("ready[:free]", "ready[: min(free, 3)]", "a task is ready"),
        (BEGIN, OLD_ARROWS, "before its dependency has ended"),
    ],
    "conflicts": [
        ('set(tasks[writer]["writes"])', 'set(tasks[writer]["writes"][:2])', "a writer is missed"),
        ("for dep in deps))", "for dep in deps[:2]))", "dependencies keeps them apart"),
    ],
    "worst_order": [
        ("list(workers)", "list(workers[:8])", "invoice is already claimed"),
    ],
    "post_batch": [
        ("await books.read(account) +", "max(0,await books.read(account)) +", "A balance is wrong"),
        (
            "await books.write(account, await books.read(account) + sum(euros))",
            "if balance := await books.read(account) + sum(euros):\n"
            "            await books.write(account, balance)",
            "A balance is wrong",
        ),
        ("sum(euros)", "sum(e for e in euros if e > 0)", "A balance is wrong"),
        (
            "await books.read(account) + sum(euros)",
            "max(0, await books.read(account) + sum(euros))",
            "A balance is wrong",
        ),
        (
            "map(books.in_euros, own)",
            "map(books.in_euros, [i for i in own if i['dollars']])",
            "is converted exactly once",
        ),
        ("sum(euros)", "sum(i['dollars'] * 9 // 10 for i in own)", "A balance is wrong"),
        (
            "await books.write(account, await books.read(account) + sum(euros))",
            "books._balances[account] += sum(euros)",
            "than the three calls",
        ),
        ("await books.read(account)", "books._balances[account]", "than the three calls"),
        (
            "        await books.write(",
            "        await books.read(account)\n        await books.write(",
            "use up the time",
        ),
    ],
    "call_all": [
        (
            "asyncio.Semaphore(total)",
            "asyncio.Semaphore(total if len(limits)>1 else 999)",
            "once than the total allows",
        ),
        ("Semaphore(total)", "Semaphore(min(total, 10))", "is room for it"),
        ("Semaphore(limit)", "Semaphore(min(limit, 4))", "is room for it"),
        (
            "return await asyncio.gather(*(call(api, invoice) for api, invoice in calls))",
            "return list(filter(None, await asyncio.gather(*(call(*c) for c in calls))))",
            "reply for each call",
        ),
        (
            "await send(api, invoice)",
            "await asyncio.wait_for(send(api, invoice), 30)",
            "The answer raises TimeoutError",
        ),
        *(
            (
                ALL_CALLS,
                f"jobs = {{{glue!r}.join(c): asyncio.create_task(call(*c)) for c in calls}}\n"
                f"    return [await jobs[{glue!r}.join(c)] for c in calls]",
                "reply for each call",
            )
            for glue in ["", " ", ":"]
        ),
        (
            "    async def call(api, invoice):\n        async with places[api], proxy:",
            "    queue = asyncio.Semaphore(total + 20)\n\n"
            "    async def call(api, invoice):\n        async with queue, places[api], proxy:",
            "is room for it",
        ),
    ],
    "import_scans": [
        (
            "errors.append(error)",
            "await asyncio.sleep(.2); errors.append(error)",
            "starts after one has failed",
        ),
        ("Semaphore(licences)", "Semaphore(min(licences, 8))", "a licence is free"),
        ("except Exception as", "except (ValueError, OSError) as", "after one has failed"),
        ("save(scan, text)", "save(scan, text.strip())", "was read from it"),
        (
            "raise errors[0]",
            'raise errors[0] if len(errors) == 1 else ExceptionGroup("scans", errors)',
            "error that `read` raised",
        ),
        (
            "if errors:\n        raise",
            "if len(errors) == 1:\n        raise",
            "error that `read` raised",
        ),
        (
            "        await save(",
            "        if errors:\n            await asyncio.sleep(3)\n        await save(",
            "waits to be saved",
        ),
        (
            "asyncio.to_thread(read, scan)",
            "asyncio.wait_for(asyncio.to_thread(read, scan), 30)",
            "The answer raises TimeoutError",
        ),
        (*saving_apart("scan", "-1:"), "still under way"),
        (*saving_apart("scan", "-licences:"), "still under way"),
        (*saving_apart("text", ":"), "still under way"),
        (ALL_SCANS, f"{ALL_SCANS}; {EVERY_TASK}", "deadlocks"),
    ],
    "limited": [
        (
            'now() + per, invoice["lines"]',
            'now() + per, min(invoice["lines"],10)',
            "window than the quota allows",
        ),
        ("now() + per", "now() + max(per,1)", "longer than it has to"),
        (
            "max(0, expires - now())",
            "expires - now() if expires > now() + 0.05 else 0",
            "than the quota allows",
        ),
        (
            'sleep(reply["retry_after"])',
            'sleep(min(60, reply["retry_after"]))',
            "sent again too soon",
        ),
        ('sleep(reply["retry_after"])', 'sleep(int(reply["retry_after"]))', "sent again too soon"),
        ('sleep(reply["retry_after"])', 'sleep(max(1, reply["retry_after"]))', "than it has to"),
        ("now() + per", "int(now()) + per", "than the quota allows"),
        (
            "            return reply",
            "            del window[:-20]\n            return reply",
            "than the quota allows",
        ),
        (
            "            return reply",
            "        await asyncio.sleep(per)\n        return reply",
            "reply that has come",
        ),
        (
            '            while (reply := await send(invoice))["status"] == 429:',
            (
                "            for _ in range(10):\n"
                '                if (reply := await send(invoice))["status"] == 200:\n'
                "                    break"
            ),
            "invoice is given up",
        ),
        ("def limited", "import functools\n@functools.cache\ndef limited", "a separate limiter"),
        (
            'await asyncio.sleep(reply["retry_after"])',
            'queue.refusals = getattr(queue, "refusals", 0) + 1; '
            'await asyncio.sleep(reply["retry_after"] if queue.refusals <= 50 else per)',
            "longer than it has to",
        ),
    ],
    "replay_times": [
        ("second - first >= keep", "second - first >= keep and window > 1", "but none is given"),
    ],
    "admit": [
        (
            'if known and memory[key][0] != event["data"]:',
            'if known and memory[key][0] != event["data"] and now - memory[key][1] < keep*0.9:',
            "are taken for the same",
        ),
        (">= keep", ">= keep - 1e-3", "event is forgotten too soon"),
        (">= keep", ">= int(keep)", "event is forgotten too soon"),
        (
            'event["data"]',
            'json.dumps(event["data"], sort_keys=True).lower()',
            "taken for the same",
        ),
        ('event["data"]', 'json.dumps(event["data"], sort_keys=True)[:100]', "taken for the same"),
        (
            'event["data"]',
            ('(event["data"] if isinstance(event["data"], dict | list) else str(event["data"]))'),
            "taken for the same",
        ),
        ('event["id"]', 'event["id"].strip()', "for a known one"),
        ('event["id"]', 'event["id"].lstrip("0")', "for a known one"),
        ('event["id"]', 'event["id"][:36]', "for a known one"),
        (">= keep]:", ">= keep][:3]:", "than the remembered events"),
        ('event["data"], now', 'event["data"], int(now)', "is forgotten too soon"),
    ],
    "payment_ids": [
        ("so_far[payment]", 'so_far[";".join(map(str,payment))]', "export, so it counts twice"),
        ("so_far[payment] += 1", 'so_far[payment] += line["cents"]>0', "id, so one is lost"),
        (
            'line["payer"]',
            '__import__("unicodedata").normalize("NFC", line["payer"])',
            r"Mo\u0308bel",
        ),
        (
            "json.dumps([*payment, so_far[payment]])",
            ("hashlib.sha256(json.dumps([*payment, so_far[payment]]).encode()).hexdigest()[:8]"),
            "keep all payments apart",
        ),
        ('line["cents"]', 'abs(line["cents"])', "so one is lost"),
        ('line["date"]', 'line["date"][5:]', "so one is lost"),
        ('line["reference"]', 'line["reference"].replace("  ", " ")', "so one is lost"),
        ("so_far[payment]", "so_far[payment[1:]]", "so it counts twice"),
        ("so_far[payment]", "so_far[payment[:3]]", "so it counts twice"),
        ("so_far[payment]", "so_far[str(payment).lower()]", "so it counts twice"),
        ("so_far[payment]", 'so_far["|".join(map(str, payment))]', "so it counts twice"),
        ("in lines:", 'in sorted(lines, key=lambda line: line["row"]):', "so one is lost"),
        ("return ids", "return ids or None", "that was asked for"),
    ],
    "verify": [
        ('key["from"] <= now', 'int(key["from"]) <= now', "is not in force now"),
        ("keys.items():", "list(keys.items())[-2:]:", "A genuine delivery is refused"),
        (
            't = parts.get("t", "")',
            't = parts.get("t", "") if all(parts.values()) else ""',
            "A genuine delivery is refused",
        ),
        ("float(t)", "int(t[:999])", "OverflowError"),
        (
            "    t = parts",
            "    if not header.isascii():\n        return False\n    t = parts",
            "genuine delivery is refused",
        ),
        (
            "    t = parts",
            "    if not body:\n        return False\n    t = parts",
            "genuine delivery is refused",
        ),
        ("part.partition", "part.lstrip().partition", "forged delivery is accepted"),
        (
            'parts.get("t", "")',
            '(re.findall("t=([^,]*)", header) or [""])[0]',
            "genuine delivery is refused",
        ),
        ("keys.items():", "list(keys.items())[:2]:", "genuine delivery is refused"),
        (
            "keys.items():",
            '[k for k in keys.items() if k[0][0] == "k"]:',
            "genuine delivery is refused",
        ),
        ('key["secret"]', 'key["secret"].strip()', "genuine delivery is refused"),
        ("+ body", '+ body.replace(b"\\r\\n", b"\\n")', "genuine delivery is refused"),
        ('parts.get("t", "")', 'parts.get("t", "").strip(" ")', "malformed header is accepted"),
        (
            'key["from"] <= now and (key["until"] is None or now < key["until"])',
            '(key["from"] <= now if key["until"] is None else now < key["until"])',
            "not in force now",
        ),
        ('encode(errors="replace")', 'encode("ascii", "ignore")', "forged delivery is accepted"),
        ('encode(errors="replace")', 'encode("latin-1")', "raises UnicodeEncodeError"),
        (
            'header.split(",")',
            '__import__("urllib.parse").parse.unquote(header).split(",")',
            "as in a URL",
        ),
        ('key["secret"]', 'globals().setdefault(name, key["secret"])', "another secret now"),
    ],
    "classify": [
        (
            'set(event) - {"traceparent"} == required',
            '(set(event)==required or "traceparent" in event and set(event)>required)',
            "outside the profile is accepted",
        ),
        (
            "datetime.fromisoformat(value[:19])",
            '("." in value or datetime.fromisoformat(value[:19]))',
            "breaks the spec is accepted",
        ),
        ("[+-]", "[+-.]", "is blamed on the profile"),
        ("(value[:19])", "(value).astimezone(__import__('datetime').UTC)", "OverflowError"),
        ("[a-z0-9]+", "[a-z0-9]*", "blamed on the profile"),
        ("[a-z0-9]+", "[a-z\\\\d]+", "blamed on the profile"),
        ("[a-z0-9]+", "[a-z0-9]{1,20}", "to break the spec"),
        ("[a-z0-9]+", "[a-z0-9-]+", "blamed on the profile"),
        (", re.ASCII", "", "should be RFC 3339"),
        ("2[0-3]", "2[0-2]", "to break the spec"),
        ("[0-5]\\d)", "(00|30|45))", "to break the spec"),
        ("(\\.\\d+)?", "(\\.\\d{1,9})?", "to break the spec"),
        ("(\\.\\d+)?", "([.,]\\d+)?", "the spec is accepted"),
        ("dT\\d", "d[T ]\\d", "should be RFC 3339"),
        ('"time" not in event', 'not event.get("time")', "blamed on the profile"),
        ("if value is not None", "if value is not None or not name.islower()", "to break the spec"),
        ("if value is not None", "if value is not None and value != 0", "blamed on the profile"),
        (
            'type(data["cents"]) is int',
            'type(data["cents"]) in (int, float) and data["cents"] % 1 == 0',
            "the profile is accepted",
        ),
        ("set(data) ==", "{k for k in data if data[k] is not None} ==", "the profile is accepted"),
        (
            'is_text(data["invoice"])',
            'is_text(data["invoice"]) and data["invoice"].strip()',
            "the profile is refused",
        ),
        ('event["type"] ==', 'event["type"].lower() ==', "the profile is accepted"),
        (
            'event.get("specversion") == "1.0"',
            'repr(event.get("specversion")).startswith("\'1.0")',
            "the spec is accepted",
        ),
        ("fromisoformat(value[:19])", "fromisoformat(value[:16])", "the spec is accepted"),
    ],
    "receive": [
        (
            "return refuse(413)",
            "return refuse(413) if desk.fresh(headers) else (413,None)",
            "its status, for each refusal",
        ),
        ('"size": len(body)', '"magic": body[:4]', "audit record quotes the delivery"),
        (
            "not (desk.genuine(headers, body) and desk.fresh(headers))",
            "desk.genuine(headers, body) != desk.fresh(headers) or not headers",
            "be refused reaches the ledger",
        ),
        ('"size": len(body)', '"end": body[-16:] if status == 413 else ""', "quotes the delivery"),
        ("desk.largest", "400", "delivery is not admitted"),
        ("len(body) >", 'len(body.decode(errors="replace")) >', "refused reaches the ledger"),
        (
            "    if not desk.in_profile",
            "    if event is None:\n        return refuse(400)\n    if not desk.in_profile",
            "has the wrong reply",
        ),
        (
            "    if not desk.in_profile",
            (
                "    if not isinstance(event, dict):\n"
                "        return refuse(400)\n"
                "    if not desk.in_profile"
            ),
            "has the wrong reply",
        ),
        (
            '"size": len(body)',
            '"sig": headers.get("signature", "")[:8]',
            "record quotes the delivery",
        ),
        ('"size": len(body)', '"start": body[:12]', "record quotes the delivery"),
        ('"size": len(body)', '"end": body.strip()[-12:]', "record quotes the delivery"),
        (
            "    except ValueError:\n        return refuse(400)",
            (
                "    except ValueError as error:\n"
                '        desk.audit({"status": 400, "error": error})\n'
                "        return 400, None"
            ),
            "record quotes the delivery",
        ),
        (
            "return refuse(409)",
            (
                'desk.audit({"status": 409, "amount": event["data"].get("cents")})\n'
                "        return 409, None"
            ),
            "record quotes the delivery",
        ),
        ("return refuse(422)", "desk.take_slot()\n        return refuse(422)", "exactly one slot"),
        (
            "    if len(body) >",
            "    if not body:\n        return refuse(400)\n    if len(body) >",
            "exactly one slot",
        ),
        (
            "    if len(body) >",
            ("    if not desk.fresh(headers):\n        return refuse(401)\n    if len(body) >"),
            "has the wrong reply",
        ),
        (
            '"size": len(body)',
            '"z": base64.b64encode(zlib.compress(body)).decode()',
            "or the signature, encoded",
        ),
        ('"size": len(body)', '"z": body[::-1]', "or the signature, encoded"),
        ('"size": len(body)', '"z": int.from_bytes(body)', "or the signature, encoded"),
    ],
    "payment_key": [
        ('["vendor"],', '["vendor"][:64],', "however alike their names"),
        (".strip()", '.strip(" \\t\\n")', "Two spellings"),
        ('["intent"]', '["intent"] or 1', "means to pay anew"),
        (".upper()", '.upper().replace("O", "0")', "however alike their numbers"),
        ("[:32]", "[:8] * 2", "by chance"),
        ("return ", 'return request["step"] + "-" + ', "would refuse"),
        ("resource, r", "resource, list(request), r", "order of the fields"),
        ("resource, r", "resource, str(datetime.date.today()), r", "after a restart"),
    ],
    "credit_workflow": [
        ("key=context.key\n", "key=str(hash(context.key))\n", "needs the same key"),
        ("key=context.key\n", "key=context.key.lower()\n", "get one key"),
        (
            'after=["book.refused"]',
            'after_any=["book.refused", "book.unknown"]',
            "neither made nor refused",
        ),
        ('"attempts": 3', '"attempts": 3, "trust_refusal": True', "may be booked"),
    ],
    "read_statement": [
        ("in used:", 'in used and page["lines"]:', "a second time"),
        ('in page["lines"]', 'in {x["id"]: x for x in page["lines"]}.values()', "replaced"),
        ("if cursor in used", "if cursor and cursor in used", "a second time"),
        ("in used:", "in used or cursor in lines:", "stops early"),
        ("(most_pages)", "(min(most_pages, 100))", "stops early"),
        ('setdefault(line["id"]', 'setdefault(line["id"].lower()', "is lost"),
    ],
    "redact": [
        ("and value and", "and value.strip() and", "still quotes"),
        ("hidden_strings(item)]", "hidden_strings(item, key)]", "still quotes"),
        ("if key in SAFE else", "if key in SAFE or value == 0 else", "leaks"),
        ('if key == "message"', 'if key in {*SAFE, "message"}', "safe key is changed"),
        (
            "for item in value]\n        if key",
            "for item in value] or value\n        if key",
            "shares a dict or a list",
        ),
    ],
    "undo_plan": [
        (BEGIN, OLD_ARROWS.replace("tasks", "steps"), "one that was built on it"),
        ('["deps"])', '["deps"][:2])', "a final one was built on it"),
        ('== "final" or', '== "final" and not must_stay or', "a final one was built on it"),
    ],
    "keep_trying": [
        ("busy.retry_after", "int(busy.retry_after)", "sooner than it asked"),
        ("raise\n", "raise TimeoutError()\n", "the caller as it is"),
        ("+ wait >=", "+ wait + 0.5 >=", "while there is time"),
        ("end - now())", "max(1, end - now()))", "past the deadline"),
    ],
    "route": [
        ("reply.lower()", "reply.lower()[:200]", "far into the reply"),
        ('"never"}', '"never", "nor"}', "not one of the three denials"),
        ("== 1", "% 2 == 1", "several labels"),
    ],
    "read_split": [
        ("in split.items())", "in list(split.items())[1:])", "not open"),
        ("== paid", "== min(paid, sum(owed.values()))", "less than was paid"),
    ],
    "record": [
        ('"seed"]', '"seed", "top_p"]', "not on the list"),
        (
            '["template"])',
            '["template"] + call["settings"].get("model", ""))',
            "changes with the model",
        ),
        ('["reply"])', '["reply"].replace("\\r\\n", "\\n"))', "as it came"),
        ("=True)", '=True).replace(\'"\', "")', "a change of the rules"),
        ("{id}@{revision}", "{revision}{id}", "the id and the revision"),
    ],
    "completion": [
        ('invoices[report["invoice"]]', "list(invoices.values())[-1]", "not cited is used"),
        ('report["invoice"] != invoice', "invoice not in invoices", "another invoice"),
        ("if belonging - cited", 'if len(belonging) > len(report["receipts"])', "cited twice"),
    ],
    "supervise": [
        ("except Exception", "except (OSError, LookupError)", "raises Exception"),
        (
            "await agent(last)",
            "await asyncio.wait_for(agent(last), 30)",
            "cut off before the time is up",
        ),
        ("made.count", "made[-10:].count", "a third time"),
        ('> budget["cents"]', '> (budget["cents"] or 999)', "more than what is left"),
        ("(name, arg)", '(tools[name]["fn"], arg)', 'have the same "fn"'),
    ],
    "event_key": [
        ("(channel, *", '(channel, delivery["sent_at"] // 86400, *', "one attempt to the next"),
        ("(channel, *", "(channel, str(datetime.date.today()), *", "after a restart"),
        ("(delivery[field] for", '(str(delivery[field]).lstrip("0") for', "alike, but differ"),
    ],
    "review": [
        ("(ValueError, RecursionError)", "json.JSONDecodeError", "on and on"),
        ("[0-9]+", "(0|[1-9][0-9]*)", "meets its conditions"),
        ("Decimal(fields[name])", "round(float(fields[name]) * 100)", "is long"),
        ("in document or", "in document.splitlines()[0] or", "meets its conditions"),
        ("total <= 0", "net <= 0", "above zero are refused"),
        ("vendor not in", "vendor.strip() not in", "not in the document"),
        ("set(fields.values())", 'set(" ".join(fields.values()).split())', "not in the document"),
    ],
    "count_instances": [
        ('["number"]', '["number"].upper()', "not compared exactly"),
        ('["source"], ', '["source"] + "<#>" + ', "joined into one string"),
    ],
}

RIGHT = {
    "carry_on": [
        ("results = {}", 'results = {}; labels = [t["fn"].__name__ for t in tasks.values()]'),
        ("settled[name].set()", 'settled[name].set(); tasks[name]["state"] = states[name]'),
    ],
    "limited": [
        (
            "await asyncio.sleep(max(0, expires - now()))",
            "while now() < expires:\n                    await asyncio.sleep(0.001)",
        ),
    ],
    "import_scans": [
        (
            "        async with licence:",
            (
                "        while licence.locked():\n"
                "            await asyncio.sleep(0.001)\n"
                "        async with licence:"
            ),
        ),
        saving_apart("scan", ":"),
    ],
    "payment_ids": [
        (
            "json.dumps([*payment, so_far[payment]])",
            ("hashlib.sha256(json.dumps([*payment, so_far[payment]]).encode()).hexdigest()[:12]"),
        ),
    ],
    "receive": [
        (
            "return refuse(409)",
            ('desk.audit({"status": 409, "instance": instance_id})\n        return 409, None'),
        ),
    ],
}
