"""The numerical libraries' thread pools."""

from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def thread_pools() -> ThreadpoolController:
    """Finding the pools takes longer than a fit on a small table, so it is done once."""
    return ThreadpoolController()
