"""What each kernel needs at its full size under any schedule that gives the same bits.

Only the leading terms count. The sizes repeat those in the kernels' `main`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Demand:
    element_bytes: int
    # The elements that each timed call has to read or write.
    cells: float
    calls: int = 1
    # Over all calls. A multiply-add is one product.
    products: float = 0
    sums: float = 0
    integers: float = 0
    divisions: float = 0
    # The longest chain of multiply-adds that wait for each other.
    chain: float = 0

    @property
    def footprint(self) -> float:
        return self.cells * self.element_bytes


def per_cell(
    element_bytes: int, cells: float, arrays: float, calls: int = 1, **each: float
) -> Demand:
    """A kernel on so many arrays of one size, with the operations of one call on one cell."""
    counts = {kind: count * cells * calls for kind, count in each.items()}
    return Demand(element_bytes, cells * arrays, calls, **counts)


def product(element_bytes: int, m: int, n: int, p: int, share: float = 1) -> Demand:
    return Demand(element_bytes, m * n + m * p + n * p, products=share * m * n * p)


DEMANDS = {
    # The pivots depend on no data, but the source computes them for each line.
    "adi": per_cell(8, 1100**2, 2, products=28 * 5, sums=28, divisions=28 * 2),
    "atax": per_cell(8, 2300 * 2500, 1, 8, products=2),
    "bicg": per_cell(8, 2450**2, 1, 14, products=2),
    "chain2": product(4, 500, 520, 540 + 580),
    "chain3": per_cell(8, 470**2, 7, products=3 * 470),
    "cholesky": per_cell(8, 1190**2 / 2, 1, products=1190 / 3),
    "contraction": per_cell(8, 160 * 120 * 150, 1, products=150),
    "correlation": product(4, 740, 740, 850, 1 / 2),
    "covariance": product(8, 660, 660, 780, 1 / 2),
    "durbin": Demand(8, 3 * 20000, products=20000**2, chain=20000**2 / 2),
    "edge_filter": per_cell(4, 2160 * 2600, 3, 3, products=13, sums=2),
    "fdtd_2d": per_cell(4, 1900 * 2100, 3, products=52 * 3, sums=52 * 5),
    "floyd_warshall": per_cell(4, 780**2, 1, integers=2 * 780),
    "gauss_seidel": per_cell(8, 1500**2, 2, products=40, sums=40 * 4),
    "gemm": product(8, 620, 690, 650),
    "gram_schmidt": per_cell(8, 690 * 590, 2, products=590),
    "heat_3d": per_cell(8, 148**3, 2, products=76 * 2, sums=76 * 5),
    "jacobi_1d": per_cell(8, 3e6, 2, products=64 * 2, sums=64),
    "jacobi_2d": per_cell(8, 1900**2, 2, products=88, sums=88 * 3),
    "lu": per_cell(8, 1150**2, 1, products=1150 / 3),
    "lu_solve": per_cell(8, 980**2, 1, products=980 / 3),
    "matvec_pair": per_cell(4, 3000**2, 1, 6, products=2),
    "matvec_sum": per_cell(4, 2200 * 2500, 2, 52, products=2),
    "nussinov": per_cell(4, 1150**2 / 2, 1, integers=2 * 1150 / 3),
    "rank2_update": per_cell(8, 2350**2, 1, 9, products=4, sums=1),
    "symm": product(8, 630, 710, 630),
    "syr2k": per_cell(4, 1000 * 780, 2.6, products=1000, sums=500),
    "syrk": product(8, 870, 870, 770, 1 / 2),
    "triangular_solve": per_cell(8, 3100**2 / 2, 1, 50, products=1),
    "trmm": product(8, 810, 890, 810, 1 / 2),
    "cppvector": per_cell(8, 3500**2, 1, products=7 * 2),
    "cppview": product(4, 800, 1000, 784),
    "divparam": per_cell(4, 3600 * 4500, 3, 3, products=2, sums=2),
    "flatint": product(8, 830, 910, 870),
    "flatsize": product(8, 90 * 230, 150, 210),
    "flatunsigned": per_cell(4, 1788 * 2188, 2, products=13**2),
    "fortran": per_cell(8, 360 * 230 * 75, 5, 10, products=3, sums=6),
    "intdp": per_cell(4, 2300 * 2700, 1, 24, integers=6),
    "leadingdim": product(8, 1300, 700, 1300, 1 / 2),
    "pipeline": per_cell(4, 3000 * 4000, 2, 3, products=9, sums=30),
    "scalartemp": Demand(
        4, 7 * 14000, products=7 * 14000**2, sums=4 * 14000**2, divisions=2 * 14000**2
    ),
    "scratchrow": per_cell(8, 2100 * 2500, 2, 7, products=4, divisions=2),
    "streaming": per_cell(4, 3001 * 4099, 2, 50, sums=3),
    "structfields": per_cell(2, 6000 * 4000, 1, 2, integers=10),
    "timestencil": per_cell(8, 2700 * 3100, 3, products=60 * 3, sums=60 * 3),
    "tiny_product": Demand(8, 3 * 13.5, 8_000_000, products=56 * 8e6),
    "unsignedguard": per_cell(4, 96 * 300 * 380, 2, products=7**2),
    "vla": per_cell(8, 1450**2 / 2, 2, products=1450 / 3),
}
