from collections.abc import Sequence

from sayso.agent.reasoner import Tool
from sayso.channels.serving import Service
from sayso.scaffold.world import World


def service(world: World, tools: Sequence[Tool]) -> Service:
    return Service()
