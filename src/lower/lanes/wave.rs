//! A block of rows along a wavefront.
//!
//! Scalar code takes each row as far as the front starts. Then all rows advance in lanes, with no
//! masks, and scalar code finishes each. Memory is up to date after every step.

use super::walk::Walk;
use super::writer::{Key, Writer, scalar};
use crate::int::Poly;
use crate::ir::{Type, ValueId};
use crate::lanes::{Node, Wave};
use crate::lower::{Logic, Rvalue, Shape, Step, Temp};

/// The time at which the last lane starts its first column.
fn start(wave: &Wave, lanes: u32) -> i128 {
    wave.skew * i128::from(lanes - 1)
}

/// The front has to run long enough to use what is queued at its start.
pub fn least_columns(wave: &Wave, lanes: u32) -> i128 {
    start(wave, lanes)
        + 1
        + wave.forwards.values().map(|own| i128::from(own.steps)).max().unwrap_or(1)
}

impl Writer<'_> {
    /// The values that a row has computed in front of the inner loop.
    fn early_values(&self, wave: &Wave) -> Vec<ValueId> {
        let flow = &self.plan.body.forms.flow;
        let is_early = |&own: &ValueId| {
            flow.home(own) < Some(flow.header(wave.inner)) && !flow.function.writes(own)
        };
        self.plan.split.lanes.values.iter().copied().filter(is_early).collect()
    }

    fn inner_phis(&self, wave: &Wave) -> Vec<ValueId> {
        let flow = &self.plan.body.forms.flow;
        flow.phis(flow.header(wave.inner))
            .filter(|own| self.plan.split.lanes.values.contains(own))
            .collect()
    }

    /// A PHI's cell in a column buffer would be that of its value, so it is saved under no column.
    fn save_phis(&mut self, wave: &Wave) {
        let columns = std::mem::take(&mut self.columns);
        for phi in self.inner_phis(wave) {
            let next = self.get(Key::Phi(phi), self.shape_of(phi));
            self.put(phi, next);
        }
        self.columns = columns;
    }

    fn restore_row(&mut self, wave: &Wave) {
        let columns = std::mem::take(&mut self.columns);
        for value in self.early_values(wave) {
            let saved = self.take_back(value, self.shape_of(value).lanes);
            self.walk.values.insert(value, saved);
            self.set(Key::Kept(value), saved);
        }
        for phi in self.inner_phis(wave) {
            let saved = self.take_back(phi, self.walk.lanes);
            self.set(Key::Phi(phi), saved);
        }
        self.columns = columns;
    }

    fn run_columns(&mut self, wave: &Wave, ends: [Poly; 2], after: impl FnOnce(&mut Self)) {
        let flow = &self.plan.body.forms.flow;
        self.count(self.counter(wave.inner), ends, |own| {
            own.iteration(wave.inner);
            own.note_changes();
            own.hand_over(|block| flow.level(block) == wave.inner);
            after(own);
        });
    }

    /// The lanes of a load that an earlier step has stored.
    pub fn forwarded(&mut self, position: usize) -> Option<Temp> {
        let (body, lanes) = (&self.plan.body, self.walk.lanes);
        let (access, stride) = (&body.accesses[position], body.strides[position].as_ref()?);
        let forward = body
            .wave
            .as_ref()?
            .forwards
            .get(&access.value)
            .filter(|own| own.rows < lanes && lanes > 1)?;
        let mut all = self.get(Key::Queued(access.value, 0), Shape { ty: access.ty, lanes });
        for lane in 0..forward.rows {
            let mut address = self.address(position);
            address.offset = address.offset + stride.clone() * i128::from(lane);
            let one = self.load(address, scalar(access.ty));
            all = self.define(Rvalue::Insert(all, one, lane), self.shape(all));
        }
        Some(all)
    }

    fn front(&mut self, wave: &Wave) {
        let (body, lanes, slice) = (&self.plan.body, self.walk.lanes, self.walk.slice);
        let forwards = || {
            wave.forwards
                .iter()
                .filter(|(load, own)| slice.values.contains(load) && own.rows < lanes)
        };
        for (&load, forward) in forwards() {
            for step in 0..forward.steps {
                self.push(Step::Assign(
                    self.counter(wave.inner),
                    (start(wave, lanes) + i128::from(step)).into(),
                ));
                let stored = self.fetch(body.accesses_of(load).start);
                let stored = self.spread(stored, lanes);
                self.set(Key::Queued(load, step), stored);
            }
        }
        // Each row keeps a column for its scalar code, whose values the end of the row may need.
        self.run_columns(wave, [start(wave, lanes).into(), wave.columns.clone() - 2], |own| {
            for (&load, forward) in forwards() {
                let shape = Shape { ty: own.type_of(load), lanes };
                for step in 1..forward.steps {
                    let later = own.get(Key::Queued(load, step), shape);
                    own.set(Key::Queued(load, step - 1), later);
                }
                let stored = own.value(body.forms.flow.function.values[forward.store].operands[0]);
                let stored = own.spread(stored, lanes);
                let shifted = own.define(Rvalue::Shift(stored, forward.rows), shape);
                own.set(Key::Queued(load, forward.steps - 1), shifted);
            }
        });
    }

    pub fn wave_block(&mut self, wave: &Wave, lanes: u32) {
        let (flow, rows) = (&self.plan.body.forms.flow, Poly::from(i128::from(lanes)));
        let (lag, mut row) = (Poly::var(self.lane) * wave.skew, self.lanes_walk(1));
        // The end of a row needs only the last values of the inner loop, wherever they are computed.
        row.kept.extend(self.early_values(wave));
        self.expect_no_change(1);
        self.expect_no_change(lanes);
        self.for_each_lane(rows.clone(), |own| {
            own.walk = Walk { until: Some(wave.inner), ..row.clone() };
            own.iteration(flow.root);
            for value in own.early_values(wave) {
                let computed = own.kept(value);
                own.put(value, computed);
            }
            own.run_columns(wave, [0.into(), -lag.clone() + start(wave, lanes) - 1], |_| {});
            own.save_phis(wave);
        });

        self.push(Step::Assign(self.counter(flow.root), Poly::var(self.first)));
        self.push(Step::Assign(self.lane, 0.into()));
        self.walk = Walk { lanes, ..row.clone() };
        self.restore_row(wave);
        self.front(wave);
        self.save_phis(wave);

        self.for_each_lane(rows.clone(), |own| {
            own.walk = row.clone();
            own.restore_row(wave);
            own.clear_flags(flow.root);
            own.run_columns(
                wave,
                [wave.columns.clone() - lag.clone() - 1, wave.columns.clone() - 1],
                |_| {},
            );
            own.restore_escaping(wave.inner);
            flow.links[&Node::Loop(wave.inner)].dominated.iter().for_each(|&node| own.node(node));
            own.hand_over(|block| {
                flow.level(block) == flow.root && block > flow.header(wave.inner)
            });
            own.reduce();
            let only = own.index(0);
            own.take_results(only);
        });

        let changes =
            [1, lanes].map(|lanes| self.get(Key::Changed, Shape { ty: Type::BOOL, lanes }));
        let changed = self.logic(Logic::Or, changes[0], changes[1]);
        self.set(Key::Changed, changed);
        self.walk.lanes = lanes;
        self.serial_part(rows, |_| {});
    }
}
