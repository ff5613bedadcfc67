//! The verdicts of all tests, as one answer.

use super::graded::Speed;
use super::matrix::{Matrix, quantile};
use super::report::{Evidence, PairsReport, SlowPair, SlowSwitch, Summary, Suspect, Unresolved};
use super::results::{End, Results, Unread};
use super::site::Site;
use super::verdict::{self, Charge, Direction, Doubt, Standing, Verdict};
use super::{Test, wording};
use crate::audit::Status;
use crate::values::{Order, group_by, hostlist};
use std::collections::{BTreeSet, HashMap, HashSet};

/// One test, or one rail of it, with its verdict.
pub struct Judged<'r> {
    pub test: &'r Test,
    pub device: Option<&'r str>,
    pub verdict: Verdict,
}

pub struct Analysis<'r> {
    pub results: &'r Results,
    pub site: &'r Site,
    pub judged: Vec<Judged<'r>>,
}

impl Judged<'_> {
    pub fn name(&self) -> String {
        self.device.map_or(self.test.to_string(), |device| format!("{}, {device}", self.test))
    }

    /// By the numbers that the results give the ends.
    pub fn standings(&self) -> impl Iterator<Item = (usize, Standing)> {
        self.verdict.matrix.ends.iter().copied().zip(self.verdict.standings.iter().copied())
    }
}

fn percent(share: f32) -> u32 {
    (share * 100.0).round() as u32
}

/// Ends that a test accuses, where all rails of a host together stand for the host.
fn accusations(judged: &Judged, ends: &[End]) -> Vec<(End, usize, Charge)> {
    let mut accused = Vec::new();
    for own in group_by(judged.standings(), |(end, _)| &ends[*end].host) {
        let charged = own.iter().filter_map(|&(end, standing)| match standing {
            Standing::Suspect(charge) => Some((ends[end].clone(), end, charge)),
            _ => None,
        });
        let mut charged: Vec<_> = charged.collect();
        let has_sound_rail = own.iter().any(|(_, standing)| matches!(standing, Standing::Sound));
        if charged.len() >= 2 && charged.len() * 2 > own.len() && !has_sound_rail {
            charged.order_by(|a, b| a.2.share.unwrap_or(0.0).total_cmp(&b.2.share.unwrap_or(0.0)));
            let (end, number, charge) = charged.swap_remove(charged.len() / 2);
            charged = vec![(End::new(&end.host, None), number, charge)];
        }
        accused.extend(charged);
    }
    accused
}

impl<'r> Analysis<'r> {
    pub fn new(results: &'r Results, site: &'r Site) -> Analysis<'r> {
        let leaves: Vec<Option<String>> = results.ends.iter().map(|end| site.leaf(end)).collect();
        let mut judged = Vec::new();
        for series in &results.series {
            let (rest, slow_rails) = Matrix::of(series).split_slow_rails(&results.ends);
            let slow_rails = slow_rails.into_iter().map(|(name, matrix)| (Some(name), matrix));
            for (device, matrix) in [(None, rest)].into_iter().chain(slow_rails) {
                let own = Vec::from_iter(matrix.ends.iter().map(|&end| leaves[end].as_deref()));
                let verdict = verdict::judge(matrix, &own);
                judged.push(Judged { test: &series.test, device, verdict });
            }
        }
        judged.retain(|judged| !judged.verdict.matrix.ends.is_empty());
        let mut analysis = Analysis { results, site, judged };
        analysis.settle_by_other_tests();
        analysis
    }

    /// A suspect needs no further runs. And a test that no script can repeat is followed up with
    /// another one, which then has the last word.
    fn settle_by_other_tests(&mut self) {
        let ends = &self.results.ends;
        let name = |end: usize| (ends[end].host.as_str(), ends[end].device.as_deref());
        let (mut accused, mut cleared) = (HashSet::new(), HashSet::new());
        for judged in &self.judged {
            let charged = accusations(judged, ends).into_iter();
            accused.extend(charged.flat_map(|(end, number, _)| {
                [(name(number).0, end.device.and(name(number).1)), name(number)]
            }));
            let sound = judged.standings().filter(|(_, it)| matches!(it, Standing::Sound));
            let sound = sound.filter(|_| self.judged.len() > 1 && judged.test.can_be_repeated());
            cleared.extend(sound.flat_map(|(end, _)| [name(end), (name(end).0, None)]));
        }
        for Judged { test, verdict, .. } in &mut self.judged {
            for (&end, standing) in verdict.matrix.ends.iter().zip(&mut verdict.standings) {
                let Standing::Unresolved(_) = standing else { continue };
                if accused.contains(&name(end)) || accused.contains(&(name(end).0, None)) {
                    *standing = Standing::AccountedFor;
                } else if !test.can_be_repeated() && cleared.contains(&name(end)) {
                    *standing = Standing::Sound;
                }
            }
        }
    }

    /// The error that each end's runs gave most often.
    fn errors(&self) -> HashMap<usize, &'r str> {
        let all = self.results.errors.iter();
        let mut all: Vec<(usize, &str)> =
            all.flat_map(|(ends, error)| ends.map(|end| (end, error.as_str()))).collect();
        all.sort_unstable();
        let mut repeats: Vec<&[(usize, &str)]> = all.chunk_by(|a, b| a == b).collect();
        repeats.order_by_key(|same| same.len());
        repeats.into_iter().map(|same| same[0]).collect()
    }

    fn suspects(&self, errors: &HashMap<usize, &str>) -> Vec<Suspect> {
        let ends = &self.results.ends;
        let all = self.judged.iter().flat_map(|judged| {
            accusations(judged, ends).into_iter().map(move |accused| (judged, accused))
        });
        let suspect = |counts: Vec<(&Judged, (End, usize, Charge))>| {
            let (end, number) = (&counts[0].1.0, counts[0].1.1);
            let is_assumed = self.results.is_direction_assumed;
            let evidence = counts.iter().map(|(judged, (_, number, charge))| Evidence {
                test: judged.name(),
                percent: charge.share.map(percent),
                partners: charge.partners,
                fast_partners: charge.fast_partners,
                direction: charge
                    .direction
                    .map(|own| if is_assumed { Direction::One } else { own }),
                error: errors.get(number).filter(|_| charge.share.is_none()).map(|&it| it.into()),
            });
            let evidence: Vec<Evidence> = evidence.collect();
            let is_sound = |judged: &&Judged| {
                judged.standings().any(|(own, it)| own == number && matches!(it, Standing::Sound))
            };
            Suspect {
                host: end.host.clone(),
                device: end.device.clone(),
                message: wording::charge(&evidence[0]),
                evidence,
                sound_in: self.judged.iter().filter(is_sound).map(Judged::name).collect(),
                switch_ports: self.site.switch_ports(end),
                is_audited: self.site.hardware(&end.host).is_some(),
                clues: self.site.clues(end),
            }
        };
        let grouped = group_by(all, |(_, (end, ..))| end.name());
        let mut suspects: Vec<Suspect> = grouped.into_iter().map(suspect).collect();
        suspects.order_by(|a, b| {
            (hostlist::sort_key(&a.host), &a.device).cmp(&(hostlist::sort_key(&b.host), &b.device))
        });
        suspects
    }

    fn switches(&self, judged: &Judged) -> Vec<SlowSwitch> {
        let end = |&end: &usize| &self.results.ends[judged.verdict.matrix.ends[end]];
        let switches = judged.verdict.groups.iter().map(|group| {
            let hosts: BTreeSet<&String> = group.ends.iter().map(|it| &end(it).host).collect();
            SlowSwitch {
                switch: group.leaf.clone(),
                hosts: hosts.into_iter().cloned().collect(),
                devices: group.ends.iter().filter_map(|it| end(it).device.clone()).collect(),
                test: judged.name(),
                percent: percent(quantile(&mut group.shares.clone(), 0.5).unwrap_or(0.0)),
                is_fast_inside: group.is_fast_inside,
            }
        });
        switches.collect()
    }

    fn summary(&self, judged: &Judged) -> Summary {
        let Judged { test, device, verdict } = judged;
        let ends = || verdict.matrix.ends.iter().map(|&end| &self.results.ends[end]);
        let ceiling_gbps = self.site.usual_capacity(ends()).and_then(|(gbps, rails)| {
            let rails = if rails == 0 { test.gpus.unwrap_or(1) as usize } else { rails };
            Some(gbps * test.ceiling_in_rails(rails)?)
        });
        let usual_gbps = verdict.scale.map(|scale| (f64::from(scale.usual) * 1e4).round() / 1e4);
        let is_slow = match usual_gbps.zip(ceiling_gbps) {
            Some((usual, ceiling)) => usual < test.normal_share() * ceiling,
            None => device.is_some(),
        };
        let published = self.site.published(test, ends());
        let is_slow = is_slow
            || published.as_ref().zip(usual_gbps).is_some_and(|(own, gbps)| own.is_missed_by(gbps));
        let clues = ends().filter(|_| is_slow).flat_map(|end| {
            let own = group_by(self.site.clues(end), |clue| clue.rule.clone());
            own.into_iter().filter_map(|same| same.into_iter().find(|clue| clue.rule.is_some()))
        });
        let mut shared = group_by(clues, |clue| clue.rule.clone());
        shared.retain(|same| same.len() * 2 > verdict.matrix.ends.len());
        Summary {
            name: judged.name(),
            test: (*test).clone(),
            device: device.map(String::from),
            pairs: verdict.matrix.links.len(),
            usual_gbps,
            least_loss_percent: verdict.scale.map(|it| percent(1.0 - it.slow_below / it.usual)),
            ceiling_gbps,
            published,
            is_slow,
            clues: shared.into_iter().filter_map(|same| same.into_iter().next()).collect(),
        }
    }

    /// The slow or failed pairs that have an unresolved end, or those that have none.
    fn pairs(&self, has_unresolved_end: bool) -> Vec<SlowPair> {
        let mut pairs = Vec::new();
        for judged in &self.judged {
            let (Verdict { matrix, standings, open, .. }, test) = (&judged.verdict, judged.name());
            let is_wanted = |ends: [usize; 2]| match ends.map(|end| standings[end]) {
                [Standing::Unresolved(_), _] | [_, Standing::Unresolved(_)] => has_unresolved_end,
                [Standing::AccountedFor, _] | [_, Standing::AccountedFor] => false,
                _ => !has_unresolved_end,
            };
            pairs.extend(open.iter().filter(|link| is_wanted(link.ends)).map(|link| SlowPair {
                ends: link.ends.map(|end| self.results.ends[matrix.ends[end]].name()),
                test: test.clone(),
                percent: match link.speed() {
                    Speed::Slow(share) => Some(percent(share)),
                    _ => None,
                },
            }));
        }
        pairs.order_by_key(|pair| pair.percent.unwrap_or(u32::MAX));
        pairs
    }

    fn unresolved(&self, errors: &HashMap<usize, &str>) -> Vec<Unresolved> {
        let mut seen = HashSet::new();
        let unresolved = |(number, standing): (usize, Standing)| {
            let Standing::Unresolved(reason) = standing else { return None };
            let End { host, device, .. } = self.results.ends[number].clone();
            let error =
                errors.get(&number).filter(|_| reason == Doubt::Failed).map(|&it| it.into());
            seen.insert(number).then_some(Unresolved { host, device, reason, error })
        };
        self.judged.iter().flat_map(Judged::standings).filter_map(unresolved).collect()
    }

    pub fn report(&self) -> PairsReport {
        let errors = self.errors();
        let mut report = PairsReport {
            status: Status::Ok,
            hosts: self.results.hosts().len(),
            runs: self.results.runs(),
            suspects: self.suspects(&errors),
            switches: self.judged.iter().flat_map(|judged| self.switches(judged)).collect(),
            unresolved: self.unresolved(&errors),
            slow_pairs: self.pairs(true),
            routes: self.pairs(false),
            tests: self.judged.iter().map(|judged| self.summary(judged)).collect(),
            unread: self.results.unread.clone(),
        };
        let is_alone = |test: &&Summary| test.pairs == 1 && test.ceiling_gbps.is_none();
        report.unread.extend(report.tests.iter().filter(is_alone).map(|test| Unread {
            source: test.name.clone(),
            reason: "only one pair ran this test, so there is nothing to compare it with".into(),
        }));
        let has_slow_pair = report.slow_pairs.len() + report.routes.len() > 0;
        report.status = match () {
            () if !report.suspects.is_empty() || !report.switches.is_empty() => Status::Error,
            () if has_slow_pair || report.tests.iter().any(|test| test.is_slow) => Status::Warning,
            () if !report.unresolved.is_empty() || !report.unread.is_empty() => Status::Incomplete,
            () => Status::Ok,
        };
        report
    }
}
