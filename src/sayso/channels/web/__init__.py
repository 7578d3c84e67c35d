from sayso.channels.serving import Service
from sayso.scaffold.world import World


def service(world: World) -> Service:
    return Service()
