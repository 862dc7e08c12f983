"""A real model behind an OpenAI-compatible address. Nothing in the course calls it unasked."""

import os
from collections.abc import Mapping
from typing import Any

import httpx2

from course_lib.agents.models import Reply
from course_lib.graph import Seconds


class ModelError(Exception):
    """The endpoint gave no reply. What it sent is left out, since it may quote the key."""


class EndpointModel:
    """Reads COURSE_MODEL_URL, COURSE_MODEL_NAME and, if it is set, COURSE_MODEL_KEY."""

    def __init__(
        self, *, temperature: float = 0, max_tokens: int = 300, timeout: Seconds = 60
    ) -> None:
        url, name, key = (
            os.environ.get(f"COURSE_MODEL_{n}", "").strip() for n in ("URL", "NAME", "KEY")
        )
        if not (url.lower().startswith(("http://", "https://")) and name):
            raise ValueError(
                "set COURSE_MODEL_URL (http://... or https://...) and COURSE_MODEL_NAME."
            )
        if not (key.isascii() and key.isprintable()):  # or the client's own error would quote it
            raise ValueError("COURSE_MODEL_KEY holds a character that no key has.")
        self.config: Mapping[str, Any] = {
            "model": name,
            "temperature": temperature,
            "max_tokens": max_tokens,
        }
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._timeout = timeout

    async def __call__(self, prompt: str) -> Reply:
        request = {**self.config, "messages": [{"role": "user", "content": prompt}]}
        try:
            async with httpx2.AsyncClient(timeout=self._timeout, headers=self._headers) as client:
                response = await client.post(self._url, json=request)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ModelError(f"no answer from COURSE_MODEL_URL: {type(error).__name__}.") from None
        if (status := response.status_code) != 200:
            raise ModelError(
                f"the endpoint answered {status} {httpx2.codes.get_reason_phrase(status)}."
            )
        try:
            body = response.json()
        except ValueError:
            body = None
        match body:
            case {
                "choices": [{"message": {"content": str() | None as text}}, *_],
                "usage": {"total_tokens": int(tokens)},
            } if tokens > 0:
                return Reply(text or "", tokens)
        raise ModelError("the answer is no chat completion with a count in usage.total_tokens.")
