"""The choice of elimination that suits a structure."""

from statreport.core.arrays import Array
from statreport.core.mixed.crossed import CrossedProducts
from statreport.core.mixed.elimination import CrossProducts
from statreport.core.mixed.nested import NestedProducts
from statreport.core.mixed.structure import RandomStructure


def cross_products(structure: RandomStructure, weights: Array, columns: Array) -> CrossProducts:
    """Of the random effects and the dense columns R, (columns, rows). Memory is linear in the rows."""
    return (NestedProducts if structure.nested else CrossedProducts)(structure, weights, columns)
