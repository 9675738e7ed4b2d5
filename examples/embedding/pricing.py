"""A web service in which each shop uploads its own pricing rule.

    python dev.py python examples/embedding/pricing.py [--port 8000]

It starts with the shops in `rules`, and shows its routes at /docs. It has no logins: a real one
would check who may speak for each shop.

Requests are served under asyncio, where a rule that computes or waits holds up no other. Compiling,
and pricing a whole batch, go to threads. An engine serves one thread at a time, so each of those
has its own; as they all have one `Api`, they share each rule's machine code.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import Body, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

import tercet

RULES = Path(__file__).with_name("rules")
LIBRARY = {"money.scs": (RULES / "money.scs").read_text(encoding="utf-8")}
PLANS = {
    "free": tercet.Limits(seconds=0.1, memory=4 << 20, host_calls=10, tasks=100),
    "paid": tercet.Limits(seconds=1, memory=32 << 20, host_calls=1000, tasks=1000),
}
MAX_SHOPS = 1000
RATES = {"EUR": 1.0, "GBP": 0.85, "USD": 1.1}


class Speed(Enum):
    STANDARD = "standard"
    EXPRESS = "express"


class Item(BaseModel):
    sku: str = Field(max_length=40)
    count: int = Field(ge=1, le=1000)
    price: Decimal = Field(ge=0, max_digits=10, decimal_places=2)


class Order(BaseModel):
    items: list[Item] = Field(max_length=200)
    day: date
    speed: Speed = Speed.STANDARD
    member: bool = False
    coupon: str | None = Field(default=None, max_length=40)


class Quote(BaseModel):
    total: Decimal = Field(ge=0, max_digits=16, decimal_places=2)
    coupon: str | None = Field(default=None, max_length=40)
    notes: list[Annotated[str, Field(max_length=200)]] = Field(default=[], max_length=10)


class Rule(BaseModel):
    source: str = Field(max_length=20_000)
    language: Literal["scscript", "uo", "aukimi"] = "scscript"
    plan: Literal["free", "paid"] = "free"


@dataclass
class Bill:
    seconds: float = 0.0
    steps: int = 0
    host_calls: int = 0
    peak_memory: int = 0

    def add(self, usage: tercet.Usage) -> None:
        self.seconds += usage.seconds
        self.steps += usage.steps
        self.host_calls += usage.host_calls
        self.peak_memory = max(self.peak_memory, usage.memory)


@dataclass
class Shop:
    program: tercet.Program
    limits: tercet.Limits
    bill: Bill


api = tercet.Api()
# Rules count in whole cents.
api.convert(
    Decimal,
    to_script=lambda amount: int(amount * 100),
    from_script=lambda cents: Decimal(int.__index__(cents)).scaleb(-2),
)


@api.function
async def Rate(currency: Literal["EUR", "GBP", "USD"]) -> float:
    """Give what a euro buys today."""
    await asyncio.sleep(0.001)  # In place of a request to a bank.
    return RATES[currency]


def new_engine() -> tercet.Engine:
    return tercet.Engine(api, output=lambda line: None)


def compile_rule(rule: Rule) -> tuple[tercet.Program, list[str]]:
    """Return the program and its warnings."""
    program = new_engine().compile(rule.source, rule.language, "rule", modules=LIBRARY)
    found = tercet.check(rule.source, rule.language, name="rule", api=api, modules=LIBRARY)
    return program, [each.render() for each in found]


def price_all(shop: Shop, orders: list[Order], used: list[tercet.Usage]) -> list[Quote]:
    with new_engine() as engine:
        script = engine.load(shop.program, shop.limits)
        try:
            return [script.call("Price", order, returns=Quote) for order in orders]
        finally:
            used.append(script.usage)


def make_app() -> FastAPI:
    shops: dict[str, Shop] = {}
    engine = new_engine()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await upload("bakery", Rule(source=(RULES / "bakery.scs").read_text(encoding="utf-8")))
        with engine:
            yield

    app = FastAPI(title="Pricing rules", lifespan=lifespan)

    @app.exception_handler(tercet.Error)
    def blame_the_rule(request: Request, error: tercet.Error) -> JSONResponse:
        return JSONResponse({"error": error.render()}, status_code=422)

    def shop_named(name: str) -> Shop:
        if name not in shops:
            raise HTTPException(404, "There is no such shop")
        return shops[name]

    @app.put("/shops/{name}/rule")
    async def upload(name: str, rule: Rule) -> dict[str, list[str]]:
        """The rule must have a function `Price(order)`. It may import `money`."""
        if name not in shops and len(shops) >= MAX_SHOPS:
            raise HTTPException(507, "There is no room for another shop")
        program, warnings = await asyncio.to_thread(compile_rule, rule)
        shops[name] = Shop(program, PLANS[rule.plan], shops[name].bill if name in shops else Bill())
        return {"warnings": warnings}

    @app.post("/shops/{name}/quote")
    async def quote(name: str, order: Order) -> Quote:
        """Each request gets a new script, so that none leaves anything behind for the next."""
        shop = shop_named(name)
        with engine.load(shop.program, shop.limits) as script:
            try:
                async with asyncio.timeout(2):
                    return await script.call_async("Price", order, returns=Quote)
            except TimeoutError:
                raise HTTPException(504, "The rule has waited too long") from None
            finally:
                shop.bill.add(script.usage)

    @app.post("/shops/{name}/quotes")
    async def quotes(
        name: str, orders: Annotated[list[Order], Body(max_length=100)]
    ) -> list[Quote]:
        shop, used = shop_named(name), []
        try:
            return await asyncio.to_thread(price_all, shop, orders, used)
        finally:
            for usage in used:
                shop.bill.add(usage)

    @app.get("/shops/{name}/usage")
    async def usage(name: str) -> Bill:
        return shop_named(name).bill

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A web service with pricing rules.")
    parser.add_argument("--port", type=int, default=8000)
    uvicorn.run(make_app(), host="127.0.0.1", port=parser.parse_args().port)
