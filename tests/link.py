"""The network between Sayso and PostgreSQL, on loopback. It can be slow, or go silent."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from sqlalchemy import make_url


class Link:
    def __init__(self, url):
        self.delay_seconds = 0
        """Added to each round trip."""
        self.asked = None
        """Set it to a list, to gather what Sayso sends."""
        self._far, self._era, self._connections = make_url(url), 0, set()

    def silence(self):
        """Swallow all that is sent on the connections that are open, as a hung pooler does. Neither end is told."""
        self._era += 1

    async def serve(self, ready):
        self._stopped = asyncio.Event()
        async with await asyncio.start_server(self._connect, "127.0.0.1", 0) as server:
            self.url = self._far.set(port=server.sockets[0].getsockname()[1]).render_as_string()
            self._loop = asyncio.get_running_loop()
            ready.set()
            await self._stopped.wait()
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

    def stop(self):
        self._loop.call_soon_threadsafe(self._stopped.set)

    async def _connect(self, from_sayso, to_sayso):
        writers = [to_sayso]
        self._connections.add(asyncio.current_task())  # or a silent one is collected as garbage
        with suppress(OSError, asyncio.CancelledError):
            from_database, to_database = await asyncio.open_connection(self._far.host, self._far.port)
            writers.append(to_database)
            era = self._era
            await asyncio.gather(
                self._pump(from_sayso, to_database, era, asks=True), self._pump(from_database, to_sayso, era)
            )
        for writer in writers:
            writer.close()

    async def _pump(self, reader, writer, era, *, asks=False):
        while chunk := await reader.read(1 << 16):
            if asks and self.asked is not None:
                self.asked.append(chunk)
            if asks and self.delay_seconds:
                await asyncio.sleep(self.delay_seconds)
            if era == self._era:
                writer.write(chunk)
        if era == self._era:
            writer.close()


@contextmanager
def link_to(url):
    link, ready = Link(url), threading.Event()
    (thread := threading.Thread(target=asyncio.run, args=[link.serve(ready)], daemon=True)).start()
    ready.wait()
    try:
        yield link
    finally:
        link.stop()
        thread.join()
