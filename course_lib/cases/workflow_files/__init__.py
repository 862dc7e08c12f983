"""Constructed workflow files, one in each format that `course analyze` reads."""

from pathlib import Path

SHOP_CI = Path(__file__).with_name("shop-ci.yml")  # GitHub Actions
ORDER_INTAKE = Path(__file__).with_name("order-intake.json")  # n8n
NIGHTLY_VALUATION = Path(__file__).with_name("nightly-valuation.json")  # WfFormat
