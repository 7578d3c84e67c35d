from collections.abc import Callable

from sayso.channels.serving import Service
from sayso.kit import Frozen
from sayso.scaffold.world import World


class Number(Frozen):
    pass


def service(world: World, settings: Number, owns_the_work: Callable[[], bool]) -> Service:
    return Service()
