"""From raw rows to counts.

Every write leaves a note in the backlog. `fold` works out again what the visitors in those notes
add to the counts, and moves the counts by the difference from what they added before. So the order
in which exposures, links, events and refunds arrive does not matter.
"""

from experiments.analysis.counting.caps import update_caps
from experiments.analysis.counting.folding import catch_up, fold, fold_for
from experiments.analysis.counting.recount import audit, repair
from experiments.analysis.counting.removal import forget, seal

__all__ = ["audit", "catch_up", "fold", "fold_for", "forget", "repair", "seal", "update_caps"]
