//! Hyperplanes as coordinates of a statement's iteration space.

use crate::int::{Atom, Poly, gcd};

pub type Vector = Vec<i128>;

/// The factors of the first `depth` iterators.
pub fn linear(poly: &Poly, depth: usize) -> Vector {
    (0..depth).map(|dim| poly.coefficient(&Atom::Iter(dim))).collect()
}

/// Makes `target` zero at `column` by combining it with `pivot`.
fn eliminate(target: &mut Vector, pivot: &[i128], column: usize) {
    let (a, b) = (pivot[column], target[column]);
    if b != 0 {
        target.iter_mut().zip(pivot).for_each(|(own, theirs)| *own = *own * a - theirs * b);
        let content = target.iter().fold(0, |all, &each| gcd(all, each)).max(1);
        target.iter_mut().for_each(|own| *own /= content);
    }
}

/// The positions of the planes that do not depend on those before them.
pub fn independent(planes: &[Vector]) -> Vec<usize> {
    let mut pivots: Vec<(usize, usize, Vector)> = Vec::new();
    for (position, plane) in planes.iter().enumerate() {
        let mut rest = plane.clone();
        pivots.iter().for_each(|(_, column, pivot)| eliminate(&mut rest, pivot, *column));
        if let Some(column) = rest.iter().position(|&each| each != 0) {
            pivots.push((position, column, rest));
        }
    }
    pivots.into_iter().map(|(position, ..)| position).collect()
}

/// For each plane, the step of the iterators that advances it by one and leaves the other
/// independent planes alone; zero for a dependent plane. `None` if such steps are not integral.
pub fn directions(planes: &[Vector], depth: usize) -> Option<Vec<Vector>> {
    let unit = |dim: usize| (0..depth).map(move |other| i128::from(other == dim));
    let completed: Vec<Vector> =
        planes.iter().cloned().chain((0..depth).map(|dim| unit(dim).collect())).collect();
    let chosen = independent(&completed);
    let mut matrix: Vec<Vector> = chosen
        .iter()
        .enumerate()
        .map(|(k, &plane)| completed[plane].iter().copied().chain(unit(k)).collect())
        .collect();
    for column in 0..depth {
        let found = (column..depth).find(|&plane| matrix[plane][column] != 0)?;
        matrix.swap(column, found);
        let pivot = matrix[column].clone();
        (0..depth)
            .filter(|&plane| plane != column)
            .for_each(|plane| eliminate(&mut matrix[plane], &pivot, column));
    }
    let step = |k: usize, dim: usize| {
        (matrix[dim][depth + k] % matrix[dim][dim] == 0)
            .then(|| matrix[dim][depth + k] / matrix[dim][dim])
    };
    let direction = |plane: usize| match chosen.iter().position(|&own| own == plane) {
        Some(k) => (0..depth).map(|dim| step(k, dim)).collect(),
        None => Some(vec![0; depth]),
    };
    (0..planes.len()).map(direction).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skew_is_inverted() {
        let planes = [vec![1, 0], vec![2, 0], vec![2, 1]];
        assert_eq!(directions(&planes, 2), Some(vec![vec![1, -2], vec![0, 0], vec![0, 1]]));
    }

    #[test]
    fn a_scaled_row_has_no_unit_step() {
        assert_eq!(directions(&[vec![2, 0], vec![0, 1]], 2), None);
    }
}
