"""The PD-completion of a prime component's scale, without compiling for the 4-cycle.

The default build completes three 4 × 4 matrices, for Iris. Compiling the kernel would add a
quarter to the first build, and Python runs the same source on them in a millisecond.
"""

from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.completion import complete
from ggmcat.likelihood.mle import pd_completion
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import interpreted


def completed(correlations: Floats, prime: Graph) -> Floats:
    matrix = correlations.copy()
    if prime.order == 4 and interpreted(complete)(matrix, prime.adjacency()):
        return matrix
    return pd_completion(correlations, prime)
