"""Writes src/analysis/prices/generated.json from the genai-prices package (MIT).

    pip install genai-prices && python scripts/prices.py

The PyPI build is used because the npm one lacks the newest models and the fast-mode prices.
"""

import datetime
import json
from importlib.metadata import version
from pathlib import Path

from genai_prices.data import providers
from genai_prices.types import TieredPrices

TARGET = Path(__file__).resolve().parent.parent / "src/analysis/prices/generated.json"
FIELDS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cacheRead": "cache_read_mtok",
    "cacheWrite5m": "cache_write_mtok",
    "cacheWrite1h": "cache_write_1h_mtok",
}
# Claude Code runs a model with either, by the plan and by `[1m]` after its id.
CLAUDE_WINDOWS = [200_000, 1_000_000]


def number(value):
    return int(value) if value == int(value) else float(value)


def rates(prices):
    """The base rates, with the long-context ones under `long` where the model has such a tier."""
    values = {name: getattr(prices, field) for name, field in FIELDS.items()}
    tiered = {name: value for name, value in values.items() if isinstance(value, TieredPrices)}
    base = {name: number(value.base if name in tiered else value) for name, value in values.items()}
    if not tiered:
        return {"rates": base}
    # Unpacking fails if a model ever gets a second tier, which the Rust table could not express.
    (above,) = {tier.start for value in tiered.values() for tier in value.tiers}
    long = {name: number(value.tiers[0].price) for name, value in tiered.items()}
    return {"rates": base, "long": {"above": above, "rates": {**base, **long}}}


def entry(model):
    is_dated = isinstance(model.prices, list)
    dated = [(it.constraint, it.prices) for it in model.prices] if is_dated else [(None, model.prices)]
    latest = dated[-1][1]
    if any(getattr(latest, field, None) is None for field in FIELDS.values()):
        return None
    result = {"window": model.context_window, "otherWindows": CLAUDE_WINDOWS}
    if searches := getattr(latest, "web_searches_kcount", None):
        result["searchesPerThousand"] = number(searches)
    result["periods"] = [
        {**({"from": f"{when.start_date}T00:00:00Z"} if when else {}), **rates(prices)} for when, prices in dated
    ]
    for variant in model.price_variants or []:
        if variant.when == {"speed": "fast"}:
            result["fast"] = rates(variant.prices)["rates"]
    return result


def main():
    anthropic = next(provider for provider in providers if provider.id == "anthropic")
    entries = ((model.id, entry(model)) for model in anthropic.models)
    rows = ",\n".join(f"    {json.dumps(name)}: {json.dumps(it)}" for name, it in entries if it)
    source = f"genai-prices {version('genai-prices')} (MIT), in US dollars per million tokens"
    today = datetime.datetime.now(datetime.timezone.utc).date()
    TARGET.write_text(f'{{\n  "source": "{source}",\n  "date": "{today}",\n  "models": {{\n{rows}\n  }}\n}}\n')


if __name__ == "__main__":
    main()
