"""Prompts, models, and two models that need no network: scripted and recorded."""

import asyncio
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, Protocol

from course_lib.graph import Seconds

Inputs = Mapping[str, object]


class Prompt(NamedTuple):
    """A template with `$name` for each input. Give it a new version whenever you change it."""

    version: str
    template: str

    def fill(self, inputs: Inputs) -> str:
        return Template(self.template).substitute(inputs)


class Reply(NamedTuple):
    """What a model wrote, and the cost in tokens of the prompt and the reply together."""

    text: str
    tokens: int


class Model(Protocol):
    """Answers a prompt. Its `config` goes into records, so it never holds a secret."""

    config: Mapping[str, Any]

    async def __call__(self, prompt: str) -> Reply: ...


class ScriptedModel:
    """Gives these replies in turn, then the last for ever. Data is sent as JSON; errors raise."""

    def __init__(self, *replies: object, seconds: Seconds = 0) -> None:
        if not replies:
            raise ValueError("a scripted model needs at least one reply.")
        self.config: Mapping[str, Any] = {"model": "scripted"}
        self.replies, self.seconds = replies, seconds
        self.prompts: list[str] = []

    async def __call__(self, prompt: str) -> Reply:
        reply = self.replies[min(len(self.prompts), len(self.replies) - 1)]
        self.prompts.append(prompt)
        await asyncio.sleep(self.seconds)
        if isinstance(reply, Exception):
            raise reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Reply(text, len(prompt.split()) + len(text.split()))  # a word stands for a token


class RecordedModel:
    """Repeats what a real model once replied to exactly the same prompt."""

    def __init__(self, path: str | Path) -> None:
        recording = json.loads(Path(path).read_bytes())
        self.config: Mapping[str, Any] = recording["config"]
        self.replies = {c["prompt"]: Reply(c["text"], c["tokens"]) for c in recording["calls"]}

    async def __call__(self, prompt: str) -> Reply:
        if prompt not in self.replies:
            raise LookupError("this prompt was not recorded. For a new one, use a ScriptedModel.")
        return self.replies[prompt]
