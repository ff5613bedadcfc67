//! One run's lines, checked against each other.

use super::Collective;
use super::failure::{Failure, Sign};
use super::operation::{self, Formula, Operation, Program};
use super::ranks::{Ranks, Split};
use super::rows::{Columns, Measurement, Row};
use crate::bench::{Point, Run};
use crate::values::Order;

const GIGABYTES: f64 = 8.0;
/// Two decimals of a lower bandwidth, in GB/s, say too little of the factor.
const LEAST_TELLING_BANDWIDTH: f64 = 0.5;

#[derive(Default)]
pub struct Table<'a> {
    /// Those that the text names before it, in their order.
    pub programs: Vec<Program>,
    pub split: Option<Split>,
    pub ranks: Ranks<'a>,
    pub columns: Option<Columns>,
    pub rows: Vec<Row>,
    pub failure: Option<Failure>,
    pub has_ended: bool,
}

impl Table<'_> {
    /// The most precise of the measurements that agree with the median factor, and its row.
    fn typical(&self) -> Option<(&Row, Measurement)> {
        let all =
            self.rows.iter().flat_map(|row| row.measurements.iter().map(move |each| (row, *each)));
        let mut telling: Vec<_> =
            all.filter(|(_, each)| each.plain >= LEAST_TELLING_BANDWIDTH).collect();
        telling.order_by(|a, b| a.1.factor().total_cmp(&b.1.factor()));
        // A figure that was cut short is too low, so the upper median is the safer one.
        let (_, median) = *telling.get(telling.len() / 2)?;
        telling.retain(|(_, each)| each.agrees_with(median));
        telling.into_iter().max_by(|a, b| a.1.plain.total_cmp(&b.1.plain))
    }

    pub fn finish(mut self) -> Run {
        let typical = self.typical();
        let measured = typical.map(|(_, measured)| measured);
        let is_possible =
            |formula: Formula| measured.is_none_or(|measured| formula.allows(measured));
        let program = self.programs.iter().rev().find(|(.., formula)| is_possible(*formula));
        let listed = [self.split, None].map(|split| self.ranks.layout(split));
        let ranks = listed.iter().flatten().next().map(|layout| layout.ranks);
        let (operation, formula) = match (program, typical) {
            (Some(&(_, operation, formula)), _) => (Some(operation), formula),
            (None, Some((row, measured))) => operation::infer(row, measured, ranks),
            (None, None) => (None, Formula::Share),
        };
        // A paste may have left the last ranks out.
        let layout = listed
            .into_iter()
            .flatten()
            .find(|layout| measured.is_none_or(|measured| measured.fits(formula.at(layout.ranks))));
        // Fewer ranks than are listed means a split that the text does not show.
        let implied = measured
            .and_then(|measured| formula.ranks(measured))
            .filter(|&implied| ranks.is_none_or(|listed| implied > listed));

        let is_sound = |each: &&Measurement| {
            is_possible(formula) && measured.is_none_or(|measured| each.agrees_with(measured))
        };
        let rows = self.rows.iter().filter(|row| row.bytes > 0);
        let point = |row: &Row| {
            let bus =
                row.measurements.iter().filter(is_sound).map(|each| each.bus).reduce(f64::max)?;
            Some(Point { bytes: Some(row.bytes), gbps: bus * GIGABYTES })
        };
        let points: Vec<Point> = rows.clone().filter_map(point).collect();
        let mut sound = rows.clone().flat_map(|row| &row.measurements).filter(is_sound);
        if sound.any(|each| each.wrong.is_some_and(|wrong| wrong >= 1.0)) {
            Failure::new(Sign::WrongValues, None, None).add_to(&mut self.failure);
        }
        let test = match (program, operation) {
            (Some((name, ..)), _) => name,
            (None, Some(Operation::AllReduce)) => "all_reduce_perf",
            (None, Some(Operation::AllToAll)) => "alltoall_perf",
            _ => "nccl-tests",
        };
        let collective = Collective {
            operation,
            ranks: layout.map(|layout| layout.ranks).or(implied),
            layout,
            split: self.split,
            is_one_of_separate_runs: self.ranks.are_separate,
            has_ended: self.has_ended,
            unread_rows: rows.count() - points.len(),
        };
        Run {
            test: test.to_owned(),
            points,
            collective: Some(collective),
            hosts: self.ranks.hosts(),
            failure: self.failure,
            ..Run::default()
        }
    }
}
