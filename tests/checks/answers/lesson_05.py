import asyncio


def backwards(turns):
    found, follow = set(), None
    for agent, action in reversed(turns):
        if follow is None and action == "writes":
            found.add(follow := agent)
        elif agent == follow:
            follow = None
    return sorted(found)


def one_shared_set(turns):
    in_file, copies = set(), {}
    for agent, action in turns:
        if action == "reads":
            copies[agent] = in_file
        else:
            in_file = copies[agent]
            in_file.add(agent)
    return in_file


async def with_a_group(holdings, agents, save):
    async with asyncio.TaskGroup() as group:
        tasks = {name: group.create_task(agent(holdings)) for name, agent in agents.items()}
    await save({name: task.result() for name, task in tasks.items()})


async def in_sequence(holdings, agents, save):
    await save({name: await agent(holdings) for name, agent in agents.items()})


async def each_saves(holdings, agents, save):
    findings = {}

    async def run(name):
        findings[name] = await agents[name](holdings)
        await save(findings)

    await asyncio.gather(*map(run, agents))


async def in_order_of_finishing(holdings, agents, save):
    running = asyncio.as_completed([agent(holdings) for agent in agents.values()])
    await save(dict(zip(agents, [await one for one in running], strict=True)))


async def save_not_awaited(holdings, agents, save):
    findings = await asyncio.gather(*(agent(holdings) for agent in agents.values()))
    save(dict(zip(agents, findings, strict=True))).close()


KEY = {"a": "safe", "b": "race", "c": "race", "d": "safe", "e": "race"}

RIGHT = {
    "survivors": [backwards],
    "review_once": [with_a_group],
    "safe_or_race": [{question: answer.title() for question, answer in KEY.items()}],
}
WRONG = {
    "survivors": [
        (lambda turns: {turns[-1][0]}, "still in the file is missing"),
        (one_shared_set, "overwritten is counted"),
        (lambda turns: {agent for agent, _ in turns}, "In turn 4, news replaces the whole file"),
    ],
    "review_once": [
        (each_saves, "more than one write"),
        (in_order_of_finishing, "under its name"),
        (save_not_awaited, "Nothing is saved"),
        (in_sequence, "wait for each other"),
    ],
    "safe_or_race": [
        (KEY | {"b": "safe"}, "reads `total` before"),
        (KEY | {"c": "safe"}, "How many lock objects"),
        (KEY | {"e": "safe"}, "How many writers does the file have"),
    ],
}
