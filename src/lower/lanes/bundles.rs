//! Bundles of fields: a short vector in memory for each lane, a whole one in registers for each field.

use super::writer::Writer;
use crate::lanes::Bundle;
use crate::lower::{Rvalue, Shape, Temp};

impl Writer<'_> {
    fn bundle(&self, position: usize) -> Option<Bundle> {
        self.plan.estimate.bundles.get(&position).filter(|_| self.walk.lanes > 1).cloned()
    }

    /// Chooses among the lanes of both vectors, one after the other.
    fn shuffle(&mut self, pair: [Temp; 2], lanes: impl Iterator<Item = u32>) -> Temp {
        let lanes = Vec::from_iter(lanes);
        let shape = Shape { lanes: lanes.len() as u32, ..self.shape(pair[0]) };
        self.define(Rvalue::Shuffle(pair, lanes), shape)
    }

    /// The lanes of a load that is part of a bundle.
    pub fn read_field(&mut self, position: usize) -> Option<Temp> {
        let (bundle, lanes) = (self.bundle(position)?, self.walk.lanes);
        if bundle.iter().min() == Some(&position) {
            let shape =
                Shape { ty: self.plan.body.accesses[position].ty, lanes: bundle.len() as u32 };
            let mut all: Vec<_> =
                self.strided(bundle[0]).into_iter().map(|own| self.load(own, shape)).collect();
            while all.len() > bundle.len() {
                let joined = 0..2 * self.shape(all[0]).lanes;
                all = all
                    .chunks(2)
                    .map(|pair| self.shuffle([pair[0], pair[1]], joined.clone()))
                    .collect();
            }
            // Each round takes the even elements of the whole sequence first, and then the odd ones.
            for _ in 0..bundle.len().ilog2() {
                let halves =
                    [0, 1].into_iter().flat_map(|odd| all.chunks(2).map(move |pair| (odd, pair)));
                all = halves
                    .map(|(odd, pair)| {
                        self.shuffle([pair[0], pair[1]], (0..lanes).map(|lane| 2 * lane + odd))
                    })
                    .collect();
            }
            self.walk.fields.extend(bundle.iter().copied().zip(all));
        }
        Some(self.walk.fields[&position])
    }

    /// Returns whether the store is part of a bundle.
    pub fn write_field(&mut self, position: usize, value: Temp) -> bool {
        let Some(bundle) = self.bundle(position) else { return false };
        self.walk.fields.insert(position, value);
        if bundle.iter().max() == Some(&position) {
            let (lanes, count) = (self.walk.lanes, bundle.len() as u32);
            let mut all: Vec<_> = bundle.iter().map(|own| self.walk.fields[own]).collect();
            for _ in 0..count.ilog2() {
                let (evens, odds) = all.split_at(all.len() / 2);
                let halves =
                    evens.iter().zip(odds).flat_map(|(&a, &b)| [([a, b], 0), ([a, b], lanes / 2)]);
                all = halves
                    .map(|(pair, first)| {
                        self.shuffle(
                            pair,
                            (0..lanes).map(|lane| first + lane / 2 + lane % 2 * lanes),
                        )
                    })
                    .collect();
            }
            for (start, address) in (0..).step_by(bundle.len()).zip(self.strided(bundle[0])) {
                let record = self.shuffle(
                    [all[(start / lanes) as usize]; 2],
                    start % lanes..start % lanes + count,
                );
                self.store(address, record);
            }
        }
        true
    }
}
