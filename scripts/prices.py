"""Writes src/analysis/prices/generated.json from the genai-prices package (MIT).

    pip install genai-prices && python scripts/prices.py

The PyPI build is used because the npm one lacks the newest models and the fast-mode prices.
"""

import datetime
import json
import re
from importlib.metadata import version
from pathlib import Path

from genai_prices.data import providers
from genai_prices.types import TieredPrices

TARGET = Path(__file__).resolve().parent.parent / "src/analysis/prices/generated.json"
TODAY = datetime.datetime.now(datetime.timezone.utc).date()

# Each maker's own models, not those it resells. The first to list a model prices it: Z.ai in dollars, Zhipu in yuan.
MAKERS = {
    "anthropic": r"claude-(?!2|v1)",
    "openai": r"gpt-|o\d|codex|chatgpt",
    "google": r"gemini|gemma",
    "x-ai": r"grok",
    "deepseek": r"deepseek",
    "moonshotai": r"kimi|moonshot",
    "zai": r"glm",
    "zhipuai": r"glm",
    "minimax": r"minimax",
    "mistral": r"\w+[sx]tral",
}
# These are billed in other units, and no agent runs on them.
NOT_FOR_AGENTS = r"audio|banana|embed|image|-live|ocr|omni|realtime|robotics|transcribe|tts|voice|voxtral|\.ft-|:"
# Claude Code runs a model with either, by the plan and by `[1m]` after its id.
CLAUDE_WINDOWS = [200_000, 1_000_000]
# What the source calls each tier. OpenAI and Google say "priority" for fast mode.
TIERS = {
    "fast": [{"speed": "fast"}, {"service_tier": "priority"}, {"service_tier": "fast"}],
    "ultrafast": [{"service_tier": "ultrafast"}],
    "flex": [{"service_tier": "flex"}],
}


def number(value):
    return int(value) if value == int(value) else float(value)


def tariff(prices):
    """The rates, with the long-context ones under `long`. Caching without a rate of its own costs what input does."""

    def rate(field, otherwise):
        value = getattr(prices, field, None)
        return otherwise if value is None else value

    write = rate("cache_write_mtok", prices.input_mtok)
    values = {
        "input": prices.input_mtok,
        "output": prices.output_mtok,
        "cacheRead": rate("cache_read_mtok", prices.input_mtok),
        "cacheWrite5m": write,
        "cacheWrite1h": rate("cache_write_1h_mtok", write),
    }
    tiered = {name: value for name, value in values.items() if isinstance(value, TieredPrices)}
    base = {name: number(value.base if name in tiered else value) for name, value in values.items()}
    if not tiered:
        return {"rates": base}
    # Unpacking fails if a model ever gets a second tier, which the Rust table could not express.
    (above,) = {tier.start for value in tiered.values() for tier in value.tiers}
    long = {name: number(value.tiers[0].price) for name, value in tiered.items()}
    return {"rates": base, "long": {"above": above, "rates": {**base, **long}}}


def periods(model):
    """Oldest first. The source gives peak hours no date, and means them for the latest period."""
    listed = [(it.constraint, it.prices) for it in model.prices] if isinstance(model.prices, list) else [(None, model.prices)]
    result = []
    for when, prices in listed:
        if hasattr(when, "start_time"):
            minutes = [time.hour * 60 + time.minute for time in (when.start_time, when.end_time)]
            assert minutes[0] < minutes[1], f"the peak hours of {model.id} pass midnight"
            result[-1].setdefault("peaks", []).append({"utcMinutes": minutes, **tariff(prices)})
        else:
            result.append({**({"from": f"{when.start_date}T00:00:00Z"} if when else {}), **tariff(prices)})
    return result


def tier_factor(model, contexts, when):
    """How many times the usual rates a tier costs at that time. None if the model has no such tier."""
    usual = tariff(model.get_prices(when))["rates"]
    for context in contexts:
        rates = tariff(model.get_prices(when, context))["rates"]
        if rates != usual:
            factor = rates["input"] / usual["input"]
            assert abs(rates["output"] / usual["output"] / factor - 1) < 0.01, f"{context} is no multiple for {model.id}"
            return number(round(factor, 4))
    return None


def tiers(model, now):
    """Today's factor stands for the past too: the source dates a tier from when it began to list it."""
    starts = {getattr(it.constraint, "start_date", None) for it in getattr(model, "price_variants", None) or []}
    coming = sorted(start for start in starts if start and start > TODAY)
    result = []
    for tier, contexts in TIERS.items():
        last = None
        for start in [None, *coming]:
            factor = tier_factor(model, contexts, datetime.datetime.combine(start, now.timetz()) if start else now)
            if factor and factor != last:
                result.append({"tier": tier, **({"from": f"{start}T00:00:00Z"} if start else {}), "factor": factor})
            last = factor
    return result


def names(clause):
    """The ids that a clause spells out. A prefix is taken as a whole id, since what follows it can change the price."""
    if parts := getattr(clause, "or_", None) or getattr(clause, "and_", None):
        return [name for part in parts for name in names(part)]
    name = getattr(clause, "equals", None) or getattr(clause, "starts_with", None)
    return [name.rstrip("-")] if name else []


def aliases(model, maker):
    """Without those that the reader finds by its own rules: case, dots, a provider and a date."""
    plain = lambda name: re.sub(r"-\d{4}-?\d\d-?\d\d$", "", name.lower().replace(".", "-"))
    found = {plain(name) for name in names(model.match) if re.match(MAKERS[maker], name, re.IGNORECASE)}
    return [] if maker == "anthropic" else sorted(found - {plain(model.id)})


def entry(model, maker):
    now = datetime.datetime.now(datetime.timezone.utc)
    prices = model.get_prices(now)
    if not (getattr(prices, "input_mtok", None) and getattr(prices, "output_mtok", None)):
        return None
    fields = {
        "aliases": aliases(model, maker),
        "window": model.context_window,
        "otherWindows": CLAUDE_WINDOWS if maker == "anthropic" else None,
        "searchesPerThousand": number(getattr(prices, "web_searches_kcount", None) or 0),
        "tiers": tiers(model, now),
        "periods": periods(model),
    }
    return {name: value for name, value in fields.items() if value}


def main():
    models = {}
    for maker, own in MAKERS.items():
        for model in next(provider for provider in providers if provider.id == maker).models:
            name = model.id.lower()
            if re.match(own, name) and not re.search(NOT_FOR_AGENTS, name) and (found := entry(model, maker)):
                first = models.setdefault(name, found)
                if "window" in found:
                    first.setdefault("window", found["window"])
    compact = lambda value: json.dumps(value, separators=(",", ":"))
    rows = ",\n".join(f"    {compact(name)}: {compact(it)}" for name, it in models.items())
    source = f"genai-prices {version('genai-prices')} (MIT), in US dollars per million tokens"
    TARGET.write_text(f'{{\n  "source": "{source}",\n  "date": "{TODAY}",\n  "models": {{\n{rows}\n  }}\n}}\n')


if __name__ == "__main__":
    main()
