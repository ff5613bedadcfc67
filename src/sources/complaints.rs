//! Folds the lines of one log into a bounded number of complaints for each device or host.

use crate::signatures::Hit;
use crate::snapshot::Snapshot;
use crate::snapshot::complaint::{Complaint, LEFT_OUT};
use crate::values::{Stamp, limits};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

const DAY_SECONDS: f64 = 86_400.0;
/// Of the lines that are alike, this many different texts are kept. The last stands for the rest.
const MOST_TEXTS: usize = 8;
pub const LONGEST_LINE: usize = 2000;
/// A group's value of this length is a code, which a rule may tell from another.
const LONGEST_CODE: usize = 3;

/// One line, or one that stands for several.
#[derive(Default)]
pub struct Heard {
    /// The name of its section.
    pub owner: String,
    pub text: String,
    pub times: usize,
    pub stamp: Option<Stamp>,
    pub place: usize,
    pub boot: usize,
    pub is_over: bool,
    pub is_routine: bool,
    /// The lines around it show that it means nothing.
    pub is_settled: bool,
    pub hits: Vec<Hit>,
}

struct Kept {
    owner: String,
    complaint: Complaint,
    /// The times of those within a day of the last, each with the number of lines then.
    recent: VecDeque<(f64, usize)>,
}

#[derive(Default)]
pub struct Keeper {
    kept: Vec<Kept>,
    alike: HashMap<u64, Vec<usize>>,
    /// How many kinds of line that no rule matches each owner has, routine or not.
    unmatched: HashMap<(String, bool), u64>,
    unmatched_in_all: [u64; 2],
    left_out: BTreeMap<String, usize>,
}

/// A number that lines share if they are matched in the same way, or else differ only in numbers.
pub fn likeness(owner: &str, text: &str, hits: &[Hit]) -> u64 {
    let mut hasher = DefaultHasher::new();
    owner.hash(&mut hasher);
    for hit in hits {
        (&hit.rule, hit.role, hit.rank).hash(&mut hasher);
        let codes = hit.groups.iter().filter(|(_, value)| value.len() <= LONGEST_CODE);
        codes.for_each(|code| code.hash(&mut hasher));
    }
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|_| hits.is_empty());
    let is_number = |word: &&str| {
        word.contains(|c: char| c.is_ascii_digit()) || word.bytes().all(|b| b.is_ascii_hexdigit())
    };
    words.filter(|word| !is_number(word)).for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}

/// A line without the count that the sieve, Ray or syslog has given it, and the lines it stands for.
pub fn repeats(line: &str) -> (&str, usize) {
    let behind = || {
        let (text, rest) = line.strip_suffix(']')?.rsplit_once(" [repeated ")?;
        Some((text, rest.split_once('x')?.0))
    };
    let before = || {
        let (times, text) = line.strip_prefix("message repeated ")?.split_once(" times: [")?;
        Some((text.strip_suffix(']')?.trim(), times))
    };
    let counted = behind().or_else(before).and_then(|(text, n)| Some((text, n.parse().ok()?)));
    counted.map_or((line, 1), |(text, times): (&str, u32)| (text, times.max(1) as usize))
}

pub fn shortened(text: &str) -> &str {
    text.char_indices().nth(LONGEST_LINE).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

impl Kept {
    fn count(&mut self, heard: &Heard) {
        let (own, now) = (&mut self.complaint, heard.stamp.map_or(0.0, Stamp::seconds));
        let is_new_boot = own.is_over && !heard.is_over;
        while let Some((_, lines)) = self
            .recent
            .front()
            .copied()
            .filter(|(earlier, _)| is_new_boot || (now - earlier).abs() > DAY_SECONDS)
        {
            own.recent -= lines;
            self.recent.pop_front();
        }
        self.recent.push_back((now, heard.times));
        (own.count, own.recent) = (own.count + heard.times, own.recent + heard.times);
        own.most = own.most.max(own.recent);
        (own.last, own.places.1, own.is_over) = (heard.stamp, heard.place, heard.is_over);
    }
}

impl Keeper {
    /// A line that a rule matches always has room.
    fn has_room(&mut self, heard: &Heard) -> bool {
        if !heard.hits.is_empty() {
            return true;
        }
        let own = self.unmatched.entry((heard.owner.clone(), heard.is_routine)).or_default();
        let [routine, alarming] = &mut self.unmatched_in_all;
        let all = if heard.is_routine { routine } else { alarming };
        // Each owner keeps its first complaint, however many the others have.
        let has_room = *own < limits::UNKNOWN_LINES.most
            && (*all < limits::UNKNOWN_LINES_IN_ALL.most || *own == 0);
        (*own, *all) = (*own + u64::from(has_room), *all + u64::from(has_room));
        has_room
    }

    pub fn add(&mut self, heard: Heard) {
        let mut hasher = DefaultHasher::new();
        (likeness(&heard.owner, &heard.text, &heard.hits), heard.is_settled).hash(&mut hasher);
        (heard.stamp.map(Stamp::scale), heard.boot, heard.is_routine).hash(&mut hasher);
        let key = hasher.finish();
        if !self.alike.contains_key(&key) && !self.has_room(&heard) {
            return self.leave_out(&heard.owner, if heard.is_routine { 0 } else { heard.times });
        }
        let (alike, text) = (self.alike.entry(key).or_default(), shortened(&heard.text));
        let is_same =
            |&index: &usize| self.kept.get(index).is_some_and(|k| k.complaint.text == text);
        let index = alike.iter().copied().find(is_same).or(alike.get(MOST_TEXTS - 1).copied());
        let index = index.unwrap_or_else(|| {
            let complaint = Complaint {
                first: heard.stamp,
                places: (heard.place, heard.place),
                boot: heard.boot,
                is_routine: heard.is_routine,
                hits: heard.is_settled.then(Vec::new),
                ..Complaint::default()
            };
            self.kept.push(Kept { owner: heard.owner.clone(), complaint, recent: VecDeque::new() });
            alike.push(self.kept.len() - 1);
            self.kept.len() - 1
        });
        if let Some(kept) = self.kept.get_mut(index) {
            text.clone_into(&mut kept.complaint.text);
            kept.count(&heard);
        }
    }

    pub fn leave_out(&mut self, owner: &str, lines: usize) {
        if lines > 0 {
            *self.left_out.entry(owner.to_owned()).or_default() += lines;
        }
    }

    pub fn store(&self, snapshot: &mut Snapshot) {
        for Kept { owner, complaint, .. } in &self.kept {
            snapshot.section_mut(owner).add_complaint(complaint);
        }
        for (owner, lines) in &self.left_out {
            let section = snapshot.section_mut(owner);
            section.set_text(LEFT_OUT, section.lines_left_out().saturating_add(*lines).to_string());
        }
    }
}
