from .agreement import by_margin as by_margin
from .agreement import ceiling as ceiling
from .claim import claim as claim
from .scores import over_folds as over_folds
from .weights import component_order as component_order
from .weights import facet_weights as facet_weights
from .weights import mean_matrix as mean_matrix
