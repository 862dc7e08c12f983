"""Where a model's result came from, in a record that holds neither the input nor the result."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from string import Template
from typing import Any

from course_lib.agents.models import Model


@dataclass(frozen=True)
class Prompt:
    """A template with `$name` for each input. Give it a new version whenever you change it."""

    version: str
    template: str

    def fill(self, inputs: Mapping[str, object]) -> str:
        return Template(self.template).substitute(inputs)


def provenance(
    input_ref: str, prompt: Prompt, model: Model, text: str, evaluation_version: str
) -> dict[str, Any]:
    """What was asked about, how, of which model, what came back, and which gates judged it."""
    return {
        "input_ref": input_ref,
        "prompt_version": prompt.version,
        "model_config": dict(model.config),
        "result_fingerprint": hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest(),
        "evaluation_version": evaluation_version,
    }
