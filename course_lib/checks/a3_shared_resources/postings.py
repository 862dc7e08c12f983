"""The books to which the exercise `post_batch` posts its invoices."""

import asyncio
from collections.abc import Callable
from typing import Any

from course_lib.checks import Mistake, now, show
from course_lib.runner import Span
from course_lib.sim import turn


class Books:
    """Account balances in euros, behind a service that takes a second to read or write one."""

    def __init__(self, balances: dict[str, int], bank: Any = None, delay: int = 1) -> None:
        self._balances = dict(balances)
        self._bank = bank or {}  # for an invoice's id: its euros, and the seconds to convert it
        self._delay = delay
        self._spans: list[Span] = []

    async def read(self, account: str) -> int:
        await self._visit(account, lambda: f"reads {account} = {self._balances[account]}")
        return self._balances[account]

    async def write(self, account: str, balance: int) -> None:
        await self._visit(account, lambda: f"writes {account} = {show(balance, 12)}")
        self._balances[account] = balance

    async def in_euros(self, invoice: dict[str, Any]) -> Any:
        euros, seconds = self._bank.get(invoice["id"], (int(invoice["dollars"]) * 9 // 10, 30))
        await self._spend(f"convert {invoice['id']}", seconds)
        return euros

    async def _visit(self, account: str, action: Callable[[], str]) -> None:
        if not isinstance(account, str) or account not in self._balances:
            raise Mistake("The books are asked for an unknown account.", f"It is {show(account)}.")
        await self._spend(account, self._delay)
        await turn(action)

    async def _spend(self, name: str, seconds: int) -> None:
        self._spans.append(Span(name, now(), now() + seconds))
        await asyncio.sleep(seconds)
