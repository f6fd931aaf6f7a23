"""Prints server/model/src/catalog.tsv: prices from genai-prices, limits from LiteLLM (both MIT).

    uv run --with genai-prices --with litellm xtask/catalog.py > server/model/src/catalog.tsv
"""

import json
from datetime import UTC, datetime
from importlib.metadata import distribution, version

from genai_prices.data import providers

# Our provider: its id in genai-prices, its name in LiteLLM, and a word in the ids that we can use.
SOURCES = {
    "anthropic": ("anthropic", "anthropic", ""),
    "openai": ("openai", "openai", ""),
    "gemini": ("google", "gemini", "gemini"),
    "deepseek": ("deepseek", "deepseek", ""),
    "azure": ("azure", "azure", "gpt"),
    "bedrock": ("aws", "bedrock_converse", "anthropic."),
    "vertex": ("google", "vertex_ai-anthropic_models", "claude"),
    "openrouter": ("openrouter", "openrouter", "/"),
}
NOT_FOR_CODE = ["ft:", "-audio", "-realtime", "-search", "-tts", "-image", "robotics"]
PRICES = ["input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok"]
# A weekday's peak hour, for providers whose prices change with the clock.
NOW = datetime.now(UTC)
PEAK = datetime.fromisocalendar(*NOW.isocalendar()[:2], 1).replace(hour=2, tzinfo=UTC)


def price_columns(model):
    """The five prices, then the prompt size above which the next five apply."""
    listed = model.get_prices(PEAK)
    prices = [getattr(listed, name, None) for name in PRICES]
    if None in prices[:2]:
        return []
    tiers = [price.tiers[0] if hasattr(price, "tiers") else None for price in prices]
    base = [getattr(price, "base", price) for price in prices]
    if not any(tiers):
        return base
    start = next(tier.start for tier in tiers if tier)
    return [*base, start, *(tier.price if tier else price for tier, price in zip(tiers, base))]


def rows(name, limits):
    price_id, limit_id, word = SOURCES[name]
    provider = next(provider for provider in providers if provider.id == price_id)
    known = {
        key.removeprefix(limit_id.split("-")[0] + "/"): entry
        for key, entry in limits.items()
        if entry.get("litellm_provider") == limit_id
    }
    # The newest models are often in one list only.
    priced = {model.id for model in provider.models if model.context_window and not model.deprecated}
    for id in sorted(known.keys() | {id.replace("regional.", "us.") for id in priced}):
        entry = known.get(id, {})
        is_retired = entry.get("deprecation_date", "9") < NOW.date().isoformat()
        is_usable = entry.get("supports_function_calling") and entry["mode"] in ("chat", "responses")
        is_variant = any(part in id for part in NOT_FOR_CODE) or ("/" in id and name != "openrouter")
        if word not in id or is_retired or is_variant or (entry and not is_usable):
            continue
        model = provider.find_model(id, all_providers=providers)
        context = entry.get("max_input_tokens") or (model and model.context_window)
        images = {True: "yes", False: "no"}.get(entry.get("supports_vision"))
        # OpenRouter states each request's cost itself.
        prices = price_columns(model) if model and name != "openrouter" else []
        yield [name, id, context, images, *prices]


def main():
    file = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    limits = json.loads(file.read_text())
    print(f"# By xtask/catalog.py, from genai-prices {version('genai-prices')} and LiteLLM {version('litellm')}.")
    for name in SOURCES:
        for row in rows(name, limits):
            print("\t".join("" if cell is None else str(cell) for cell in row).rstrip())


main()
