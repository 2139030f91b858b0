"""The PC algorithm (Spirtes and Glymour, 1991), in its order-independent form."""

from dataclasses import dataclass

from comnivore.voters.correlations import Nodes
from comnivore.voters.independence import IndependenceSettings, IndependenceTest
from comnivore.voters.skeleton import Skeleton
from comnivore.voters.vote import Marks


@dataclass(frozen=True, kw_only=True)
class PC(IndependenceSettings):
    """Cuts edges from the complete graph by tests of independence, then orients the rest."""

    name: str = "pc"

    def search(self, nodes: Nodes) -> Marks:
        skeleton = Skeleton.find(IndependenceTest(nodes.correlations, self))
        skeleton.confirm_colliders()
        return skeleton.orient()
