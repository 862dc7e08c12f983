"""Six agents that review a share portfolio. The companies, prices and times are made up."""

import asyncio

from course_lib.graph import Seconds, TaskName, Tasks

Holdings = dict[str, int]  # whole euros held in each company

DURATIONS: dict[TaskName, Seconds] = {
    "collect": 30,
    "risk": 420,
    "report": 412,
    "news": 360,
    "summarize": 90,
    "notify": 11,
}


async def collect() -> Holdings:
    """Fetch today's value of each holding."""
    await asyncio.sleep(DURATIONS["collect"])
    return {"Alder Wind": 46_000, "Brook Rail": 31_000, "Cobalt Foods": 23_000}


async def risk(holdings: Holdings) -> float:
    """The share of the money that rides on the largest holding."""
    await asyncio.sleep(DURATIONS["risk"])
    return max(holdings.values()) / sum(holdings.values())


async def report(holdings: Holdings) -> str:
    """Describe the portfolio."""
    await asyncio.sleep(DURATIONS["report"])
    return f"{len(holdings)} holdings worth EUR {sum(holdings.values()):,}"


async def news(holdings: Holdings) -> list[str]:
    """Find a headline about each company."""
    await asyncio.sleep(DURATIONS["news"])
    return [f"{company} publishes its results" for company in holdings]


async def summarize(headlines: list[str]) -> str:
    """Boil the headlines down."""
    await asyncio.sleep(DURATIONS["summarize"])
    return f"{len(headlines)} stories in the news"


async def notify(concentration: float, description: str, summary: str) -> str:
    """Write the message for the portfolio's owner."""
    await asyncio.sleep(DURATIONS["notify"])
    return f"{description}; {concentration:.0%} in one company; {summary}."


TASKS: Tasks = {
    "collect": {"deps": [], "fn": collect},
    "risk": {"deps": ["collect"], "fn": risk},
    "report": {"deps": ["collect"], "fn": report},
    "news": {"deps": ["collect"], "fn": news},
    "summarize": {"deps": ["news"], "fn": summarize},
    "notify": {"deps": ["risk", "report", "summarize"], "fn": notify},
}
