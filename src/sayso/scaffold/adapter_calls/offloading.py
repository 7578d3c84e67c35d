"""Moves an adapter's code off the event loop, once its call has received a large answer.

An adapter is a coroutine that parses and loops between its requests, and no answer's size is known in advance. So it
starts on the main loop, which costs a small answer nothing. When its answers add up to `LARGE_BYTES`, the suspended
coroutine is handed to a new loop in a thread of its own, and carries on from there. Nothing is run twice. Its requests
are still made on the main loop, where the HTTP client and the store live.
"""

import asyncio
import gc
import sys
import threading
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar, cast

from sayso.kit.call import LARGE_BYTES, Response

T = TypeVar("T")

_TIED_TO_A_LOOP = ("asyncio.locks", "asyncio.queues", "asyncio.taskgroups", "anyio", "aiohttp", "httpx")
_CODE = (types.ModuleType, types.FunctionType, asyncio.Future, asyncio.AbstractEventLoop)
_LEVELS_SEARCHED, _PARTS_SEARCHED = 2, 20
_SWITCH_SECONDS = 0.0002
_NEVER = 2**31 - 1


@dataclass
class _Call:
    """One adapter call, shared by the tasks that it starts."""

    main_loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)
    received_bytes: int = 0


_current: ContextVar[_Call | None] = ContextVar("adapter call", default=None)
"""Set while an adapter's own code runs, and not during its requests."""


async def run_adapter(function: Callable[[], Awaitable[T]]) -> T:
    """Run an adapter's function. It, and any task that it starts, moves to a thread after a large answer."""

    async def run() -> T:
        return await function()

    call = _Call()
    if call.main_loop.get_task_factory() is None:
        call.main_loop.set_task_factory(_create_task)
    token = _current.set(call)
    try:
        return await _step_until_large(run())
    finally:
        call.received_bytes = 0  # a task that outlives the call stays where it is
        with suppress(ValueError):  # a coroutine that is abandoned is closed from another context
            _current.reset(token)


async def run_request(request: Coroutine[Any, Any, Response]) -> Response:
    """Make an adapter's request on the main loop, wherever the adapter is, and count the answer's bytes."""
    if (call := _current.get()) is None:
        return await request
    is_on_main_loop = asyncio.get_running_loop() is call.main_loop
    _current.set(None)
    try:
        answer = await (request if is_on_main_loop else _run_on(call.main_loop, request))
    finally:
        if sys.exc_info()[0] is not GeneratorExit:  # which comes from another context
            _current.set(call)
    call.received_bytes += len(answer.content)
    if is_on_main_loop and call.received_bytes >= LARGE_BYTES:
        await asyncio.sleep(0)  # it can be moved only while it is suspended
    return answer


async def in_thread(job: Callable[[], T]) -> T:
    """Run a long computation in a thread of its own, so that it takes none from a pool that others wait for."""

    async def run() -> T:
        return job()

    return await _in_own_loop(run())


def _create_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    if _current.get() is None:
        return asyncio.Task(coroutine, loop=loop, **options)
    task = asyncio.Task(_movable(coroutine), loop=loop, **options)
    task.add_done_callback(lambda _: coroutine.close())  # it may be cancelled before it starts
    return task


async def _movable(coroutine: Coroutine[Any, Any, T]) -> T:
    return await _step_until_large(coroutine)


@types.coroutine
def _step_until_large(coroutine: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
    """Do what `await` does, but check at each wake-up whether the rest should run in a thread."""
    error: BaseException | None = None
    while error is not None or not _should_move(coroutine):
        try:
            waiting_for = coroutine.send(None) if error is None else coroutine.throw(error)
        except StopIteration as stop:
            return cast(T, stop.value)
        try:
            error = None
            yield waiting_for
        except BaseException as thrown:
            error = thrown
    return (yield from _in_own_loop(coroutine).__await__())


def _should_move(coroutine: Coroutine[Any, Any, Any]) -> bool:
    """Move it after a large answer, unless it can see something that would break on another loop, such as a lock."""
    if (call := _current.get()) is None or call.received_bytes < LARGE_BYTES:
        return False
    waiting: object = coroutine
    while isinstance(waiting, types.CoroutineType) and (frame := waiting.cr_frame):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        shared = () if package == "asyncio" else frame.f_globals.values()
        if package != "sayso" and _any_belongs_to_a_loop([*frame.f_locals.values(), *shared]):
            return False
        waiting = waiting.cr_await
    return True


def _any_belongs_to_a_loop(values: Iterable[object], levels: int = _LEVELS_SEARCHED) -> bool:
    for value in values:
        if isinstance(value, asyncio.TaskGroup) and vars(value).get("_exiting") and not vars(value).get("_tasks"):
            continue  # it has no more to do, and no public way to say so
        module = str(type(value).__module__)
        if module.startswith(_TIED_TO_A_LOOP) or (isinstance(value, asyncio.Future) and not value.done()):
            return True
        is_opaque = module.startswith(("sayso.", "logging")) or isinstance(value, _CODE)
        if levels and not is_opaque and _any_belongs_to_a_loop(_first_parts(value), levels - 1):
            return True
    return False


def _first_parts(value: object) -> Iterable[object]:
    if isinstance(value, list | tuple | set):
        return list(islice(value, _PARTS_SEARCHED))
    named = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return list(islice(named.values(), _PARTS_SEARCHED))


async def _in_own_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    loop, ended = asyncio.new_event_loop(), asyncio.Event()

    def serve() -> None:
        with _main_loop_first(), asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(ended.wait())

    threading.Thread(target=serve, name="sayso-large-answer", daemon=True).start()
    try:
        return await _run_on(loop, coroutine)
    finally:
        loop.call_soon_threadsafe(ended.set)


async def _run_on(loop: asyncio.AbstractEventLoop, coroutine: Coroutine[Any, Any, T]) -> T:
    """Await a coroutine on another thread's loop.

    A caller that is cancelled passes that on and waits for the end, so that no write outlives the call that made it.
    """
    caller, outcome = asyncio.current_task(), Future[asyncio.Task[T]]()
    started: list[asyncio.Task[T]] = []

    def start() -> None:
        started.append(loop.create_task(coroutine))
        started[0].add_done_callback(outcome.set_result)

    def is_cancelled() -> bool:
        """A timeout that the adapter set before it moved cancels the caller, and takes that back as its block ends."""
        return caller is not None and caller.cancelling() > cancelled_before

    cancelled_before = caller.cancelling() if caller else 0
    loop.call_soon_threadsafe(start)
    ended = asyncio.wrap_future(outcome)
    while not ended.done():
        try:
            await asyncio.wait([ended])
        except asyncio.CancelledError:
            loop.call_soon_threadsafe(lambda: is_cancelled() and started[0].cancel())
    if is_cancelled():
        raise asyncio.CancelledError
    return ended.result().result()


class _MainLoopFirst:
    """Tunes the interpreter for as long as any thread works on a large answer.

    Other threads get its lock back sooner, which they need after every system call. Full collections of garbage wait,
    since each would stop every thread while it walked the answer's millions of objects.
    """

    def __init__(self) -> None:
        self._lock, self._threads = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._threads:
                self._interval, self._thresholds = sys.getswitchinterval(), gc.get_threshold()
                sys.setswitchinterval(_SWITCH_SECONDS)
                gc.set_threshold(*self._thresholds[:2], _NEVER)
            self._threads += 1
        try:
            yield
        finally:
            with self._lock:
                self._threads -= 1
                if not self._threads:
                    sys.setswitchinterval(self._interval)
                    gc.set_threshold(*self._thresholds)


_main_loop_first = _MainLoopFirst()
