"""One function over many blocks of rows: on a thread per core, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from comnivore.errors import InputError
from comnivore.extras import require

Block = TypeVar("Block")
Result = TypeVar("Result")

_client: ContextVar[Any] = ContextVar("client", default=None)
_BLOCKS_PER_THREAD = 3
_CONNECT_SECONDS = 10


@contextmanager
def use_cluster(cluster: Any) -> Iterator[None]:
    """Send the work inside the block to a Dask scheduler's address or client; None does nothing."""
    with ExitStack() as stack:
        if cluster is not None and not hasattr(cluster, "submit"):
            cluster = stack.enter_context(_connect(cluster))
        if cluster is not None:
            stack.callback(_client.reset, _client.set(cluster))
        yield


def map_blocks(
    function: Callable[[Block], Result], blocks: Iterable[Block]
) -> Generator[Result, None, None]:
    """Yield `function(block)` for each block, in order, with only a few blocks under way at once.

    For a cluster, the function and the blocks must be picklable.
    """
    if (client := _client.get()) is not None:
        submit = partial(client.submit, function, pure=False)
        yield from _in_order(submit, blocks, lambda: sum(client.nthreads().values()))
        return
    cores = cpu_count()
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(cores) as pool:
        yield from _in_order(lambda block: pool.submit(function, block), blocks, lambda: cores)


def on_a_worker(function: Callable[[], Result]) -> Result:
    """Call `function` where blocks would run, to learn about the hardware there."""
    client = _client.get()
    return function() if client is None else client.submit(function, pure=False).result()


def _in_order(
    submit: Callable[[Block], Any], blocks: Iterable[Block], threads: Callable[[], int]
) -> Iterator[Any]:
    # Threads are counted anew for each block, since a cluster grows and shrinks.
    under_way: deque[Any] = deque()
    try:
        for block in blocks:
            under_way.append(submit(block))
            if len(under_way) >= _BLOCKS_PER_THREAD * threads():
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()


def _connect(address: Any) -> Any:
    distributed = require("distributed", "cluster")
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
