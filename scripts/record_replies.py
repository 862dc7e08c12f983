"""Record a real model's replies to the course's prompts, in course_lib/cases/recordings/.

It needs torch, transformers and pydantic, and downloads the model (0.7 GB). Students never run it:
    PYTHONPATH=. python scripts/record_replies.py
Every reply is kept as it came. Afterwards, lesson 13 and a7_agents must be brought up to date.
"""

import json
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

from course_lib.cases import payables, support

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
REVISION = "a10cc1512eabd3dde888204e902eca88bddb4951"
MOST_TOKENS = 80

PROMPTS: dict[Path, list[str]] = {
    support.RECORDING: [*map(support.READ_EMAIL.fill, support.EMAILS.values())],
    payables.RECORDING: [
        *map(payables.SORT_LETTER.fill, payables.LETTERS),
        *map(payables.SPLIT_PAYMENT.fill, payables.PAYMENTS),
    ],
}


def call(model: Any, tokenizer: Any, prompt: str) -> dict[str, object]:
    """One prompt with its reply, decoded greedily."""
    chat = [{"role": "user", "content": prompt}]
    inputs = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
    )
    [tokens] = model.generate(**inputs, do_sample=False, max_new_tokens=MOST_TOKENS)
    text = tokenizer.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    return {"prompt": prompt, "text": text, "tokens": len(tokens)}


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForCausalLM.from_pretrained(MODEL, revision=REVISION, dtype="float32")
    config = {"model": MODEL, "revision": REVISION, "temperature": 0, "max_tokens": MOST_TOKENS}
    for path, prompts in PROMPTS.items():
        recording = {"config": config, "calls": [call(model, tokenizer, p) for p in prompts]}
        path.write_text(json.dumps(recording, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
