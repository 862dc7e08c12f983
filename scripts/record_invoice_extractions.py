"""Record a real model's reading of each invoice: python -m scripts.record_invoice_extractions

It needs torch, transformers and pypdf, and downloads the model (1 GB). Students never run it.
Record the scans first: for those, the model is given Tesseract's text.
"""

import hashlib
import json
from importlib.metadata import version

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from course_lib.cases import invoices
from course_lib.cases.invoices.recorded import EXTRACTIONS, recorded_ocr

MODEL = "google/flan-t5-base"
REVISION = "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
MOST_TOKENS = 24
PROMPT = "Read this invoice and answer the question.\n\n{text}\n\nQuestion: {question}"
QUESTIONS = {
    "vendor": "Which company issued the invoice?",
    "number": "What is the invoice number?",
    "date": "What is the date of the invoice?",
    "currency": "What is the currency: USD, GBP, EUR, CHF or JPY?",
    "net": "What is the subtotal before tax?",
    "tax": "What is the amount of tax?",
    "total": "What is the total to pay?",
}


def texts() -> dict[str, str]:
    readable = [name for name, entry in invoices.catalogue().items() if not entry["unreadable"]]
    return {name: invoices.read_pdf(invoices.document(name)) for name in readable} | recorded_ocr()


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, revision=REVISION, dtype="float32")

    def ask(text: str, question: str) -> str:
        inputs = tokenizer(PROMPT.format(text=text, question=question), return_tensors="pt")
        [tokens] = model.generate(**inputs, do_sample=False, max_new_tokens=MOST_TOKENS)
        return str(tokenizer.decode(tokens, skip_special_tokens=True))

    documents = {}
    for name, text in texts().items():
        answers = {field: ask(text, question) for field, question in QUESTIONS.items()}
        documents[name] = {"sha256": hashlib.sha256(text.encode()).hexdigest(), "answers": answers}
        print(name, answers, flush=True)
    config = {
        "model": MODEL,
        "revision": REVISION,
        "libraries": {name: version(name) for name in ("torch", "transformers")},
        "temperature": 0,
        "max_tokens": MOST_TOKENS,
        "prompt": PROMPT,
        "questions": QUESTIONS,
    }
    recording = json.dumps({"config": config, "documents": documents}, indent=1, ensure_ascii=False)
    EXTRACTIONS.write_text(recording + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
