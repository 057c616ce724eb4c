"""The built-in resamplers by name."""

from pvboot_plugins.resamplers.multinomial import IntraChunk, IntraClade, Row
from pvboot_plugins.resamplers.permutation import Permutation

RESAMPLERS = {"intra-chunk": IntraChunk(), "intra-clade": IntraClade(), "row": Row(), "permutation": Permutation()}
