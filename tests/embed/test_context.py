"""A task, and all that it spawns, keeps the context variables of whoever called or started it."""

import asyncio
import contextvars

import tercet

user = contextvars.ContextVar("user")


def test_awaited_calls_each_see_their_own_caller(each):
    each.api.function(lambda: user.get(), name="Who")

    @each.api.function
    async def WhoLater() -> str:
        await asyncio.sleep(0)
        return user.get()

    program = each.compile("def F(); return Who() + WhoLater() + Who(); end")

    async def request(name):
        user.set(name)
        return await each.engine.load(program).call_async("F")

    async def main():
        return await asyncio.gather(*map(request, "abc"))

    assert asyncio.run(main()) == ["aaa", "bbb", "ccc"]


def test_a_started_task_and_its_children_do_not_see_who_steps():
    api, seen = tercet.Api(), []
    api.function(lambda: seen.append(user.get()), name="Note")
    text = "TASK Child()\nSync()\nNote()\nENDTASK\n"
    text += "FUNCTION Go()\nNote()\nStartTask(Child)\nENDFUNCTION"
    with tercet.Engine(api) as engine:
        script = engine.load(engine.compile(text, "aukimi"))
        for name in "ab":
            user.set(name)
            script.start("Go")
        user.set("the loop")
        engine.run()
    assert seen == ["a", "b", "a", "b"]


def test_what_a_host_function_sets_lasts_over_a_wait_and_stays_in_its_task(one):
    one.api.function(lambda name: user.set(name) and None, name="Become")
    one.api.function(lambda: user.get(), name="Who")
    script = one.load("def F(name); Become(name); Nap(1); return Who(); end")
    user.set("host")
    tasks = [script.start("F", name) for name in "ab"]
    one.engine.run()
    assert [*(task.result for task in tasks), user.get()] == ["a", "b", "host"]
