//! The results that come as a table over message sizes: perftest and OSU.

use super::units::{MEBIBYTES, MEGABYTES};
use super::{CudaDevice, Point, Run, TestKind, rate};
use crate::values::text::{after, hex, word_after};
use crate::values::{Order, group_by};
use std::net::Ipv4Addr;

const ABORTS: [&str; 6] = [
    "Completion wth error",
    "Completion with error",
    "Failed status",
    "Segmentation fault",
    "MPI_ABORT",
    "exited on signal",
];

/// A table's kind, the column that holds the average, and its factor to Gb/s.
fn table_heading(line: &str) -> Option<(TestKind, usize, f64)> {
    let heading = line.strip_prefix('#')?.trim_start();
    match word_after(heading, "average[") {
        // perftest's "MB/sec" has always been MiB/s.
        Some(unit) if heading.starts_with("bytes") => {
            let column = line.matches('#').count() + line.matches("peak[").count();
            Some((
                TestKind::Bandwidth,
                column,
                if unit.starts_with("Gb") { 1.0 } else { MEBIBYTES },
            ))
        }
        _ if heading.starts_with("bytes") && heading.contains("[usec]") => {
            Some((TestKind::Latency, 1, 0.0))
        }
        _ if heading.starts_with("Size") && heading.contains("Latency") => {
            Some((TestKind::Latency, 1, 0.0))
        }
        _ if heading.starts_with("Size") && heading.contains("MB/s") => {
            Some((TestKind::Bandwidth, 1, MEGABYTES))
        }
        _ => None,
    }
}

fn says_bidirectional(lower_case: &str) -> bool {
    let joined = lower_case.replace(['-', ' '], "");
    joined.contains("bidirectional") || joined.contains("bibw") || joined.contains("bibandwidth")
}

/// What a line that is no title says of the direction: a command, or a title in another form.
fn direction_hint(line: &str) -> Option<bool> {
    let line = line.to_lowercase();
    let words = || line.split_whitespace();
    let is_command = words()
        .any(|word| word.ends_with("_bw") && (word.contains("ib_") || word.contains("osu_")));
    match says_bidirectional(&line) {
        true => Some(true),
        false => is_command.then(|| words().any(|word| word == "-b")),
    }
}

/// What a title such as `RDMA_Write BW Test` or `# OSU MPI Bandwidth Test` says.
fn titled(line: &str) -> Option<Run> {
    let start = line.trim_start_matches(['#', '*', '-', '=', ' ']);
    let is_osu = start.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("OSU "));
    if !is_osu && !line.contains(['T', 't']) {
        return None;
    }
    let line = start.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.trim_end_matches(['*', '-', '=', '.', ':', ' ']);
    let is_latency = line.contains("latency");
    let is_short = line.matches(' ').count() < if is_osu { 12 } else { 6 };
    let is_title = is_osu || line.ends_with("bw test") || line.ends_with("latency test");
    if !is_title || !is_short || !line.contains(" test") {
        return None;
    }
    let is_bidirectional = says_bidirectional(line);
    let test = match line.split_whitespace().next()? {
        _ if is_osu && is_latency => "osu_latency".to_owned(),
        _ if is_osu => if is_bidirectional { "osu_bibw" } else { "osu_bw" }.to_owned(),
        verb => {
            let verb = verb.trim_start_matches("rdma_").to_owned();
            let verb =
                if verb == "rdma" { line.split_whitespace().nth(1)?.to_owned() } else { verb };
            format!("ib_{verb}_{}", if is_latency { "lat" } else { "bw" })
        }
    };
    Some(Run { test, is_bidirectional, is_mpi: is_osu, ..Run::default() })
}

/// Without the rank that `srun -l` (`0: `) or `mpirun --tag-output` puts first.
pub(super) fn untagged(line: &str) -> &str {
    let by_srun = || line.split_once(':').filter(|(rank, _)| rank.parse::<u32>().is_ok());
    let tagged = line.split_once("<stdout>:").or_else(by_srun);
    tagged.map_or(line, |(_, rest)| rest.trim_start())
}

/// What `--use_cuda` prints around a title.
#[derive(Default)]
struct Cuda {
    listed: Vec<(usize, (u8, u8))>,
    picked: Option<usize>,
}

impl Cuda {
    /// Says whether the line was one of these.
    fn add(&mut self, line: &str) -> bool {
        let listing = || {
            let (number, place) = after(line, "CUDA device ")?.split_once(": PCIe address is ")?;
            let mut parts = place.trim().rsplit(':').map(hex::<u8>);
            let (device, bus) = (parts.next()??, parts.next()??);
            Some((number.parse().ok()?, (bus, device)))
        };
        let (listed, picked) = (
            listing(),
            word_after(line, "Picking device No.").and_then(|number| number.parse().ok()),
        );
        self.listed.extend(listed);
        self.picked = picked.or(self.picked);
        listed.is_some() || picked.is_some()
    }

    fn gpu(&self) -> Option<CudaDevice> {
        let number = self.picked?;
        Some(CudaDevice {
            number,
            place: self.listed.iter().find(|(own, _)| *own == number).map(|(_, place)| *place),
        })
    }
}

/// `--run_infinitely` prints one size again and again, and its best moment is no average.
fn median_of_each_size(points: &[Point]) -> Vec<Point> {
    let median = |mut same: Vec<Point>| {
        same.order_by(|a, b| a.gbps.total_cmp(&b.gbps));
        same.get(same.len() / 2).copied()
    };
    group_by(points.iter().copied(), |point| point.bytes).into_iter().filter_map(median).collect()
}

/// perftest prints a GID as 16 decimal bytes, of which the last four may be an IPv4 address.
fn name_of_gid(gid: &str) -> String {
    let address = gid.strip_prefix("00:00:00:00:00:00:00:00:00:00:255:255:").and_then(|rest| {
        let bytes: Option<Vec<u8>> = rest.split(':').map(|byte| byte.parse().ok()).collect();
        <[u8; 4]>::try_from(bytes?).ok()
    });
    address.map_or(format!("GID {gid}"), |bytes| Ipv4Addr::from(bytes).to_string())
}

/// perftest and OSU.
pub fn headed(lines: &[&str]) -> Vec<Run> {
    let (mut runs, mut next) = (
        Vec::<Run>::new(),
        Run { test: "table".to_owned(), lacks_direction: true, ..Run::default() },
    );
    let (mut table, mut local_lid, mut lacks_peer) = (None, None, false);
    // `--report-both` follows the sum with a table for each direction.
    let mut is_one_direction = false;
    let mut cuda = Cuda::default();
    for line in lines.iter().map(|line| untagged(line)) {
        if let Some(run) = titled(line) {
            (next, table, is_one_direction) = (Run { gpu: cuda.gpu(), ..run }, None, false);
        } else if cuda.add(line) {
            next.gpu = cuda.gpu();
        } else if is_one_direction || line.starts_with("Local results") {
            is_one_direction = true;
        } else if let Some((kind, column, factor)) = table_heading(line) {
            // A server and its client in one file print the heading twice.
            runs.pop_if(|last| last.points.is_empty() && table.is_some());
            let is_bidirectional = next.is_bidirectional || line.contains("Bi-Bandwidth");
            runs.push(Run {
                kind,
                is_bidirectional,
                lacks_direction: next.lacks_direction && !is_bidirectional,
                is_mpi: next.is_mpi || line.contains("Size"),
                ..next.clone()
            });
            (table, cuda) = (Some((kind, column, factor)), Cuda::default());
        } else if let Some(is_bidirectional) = direction_hint(line) {
            // It starts another run, which must not take the direction of the title before.
            (next.is_bidirectional, next.lacks_direction) = (is_bidirectional, false);
        } else if let Some(device) = after(line, "Device ").and_then(|rest| word_after(rest, ":")) {
            next.device = Some(device.to_owned());
        } else if let Some(rest) = after(line, "Number of qps") {
            next.streams = word_after(rest, ":").and_then(|count| count.parse().ok());
        } else if let Some(gid) = line.strip_prefix("GID:").filter(|_| lacks_peer) {
            (next.peer, lacks_peer) = (Some(name_of_gid(gid.trim())), false);
        } else if line.starts_with("local address") {
            lacks_peer = false;
            local_lid = word_after(line, "LID").filter(|lid| *lid != "0000");
        } else if line.starts_with("remote address") {
            next.is_loopback = local_lid.is_some() && word_after(line, "LID") == local_lid;
            // RoCE has no LIDs, and the next line gives the GID.
            let lid = word_after(line, "LID").filter(|lid| hex::<u32>(lid) != Some(0));
            (next.peer, lacks_peer) = (lid.map(|lid| format!("LID {lid}")), lid.is_none());
        } else if ABORTS.iter().any(|sign| line.contains(sign)) {
            if table.is_none()
                && next.test != "table"
                && runs.last().is_none_or(|last| !last.is_aborted)
            {
                runs.push(next.clone());
            }
            runs.last_mut().into_iter().for_each(|run| run.is_aborted = true);
        } else if let Some(((TestKind::Bandwidth, column, factor), run)) =
            table.zip(runs.last_mut())
        {
            let row: Vec<f64> = line.split_whitespace().map_while(rate).collect();
            let bytes = line.split_whitespace().next().and_then(|word| word.parse().ok());
            let point =
                bytes.and(row.get(column)).map(|average| Point { bytes, gbps: average * factor });
            run.points.extend(point);
        }
    }
    runs.iter_mut().for_each(|run| run.points = median_of_each_size(&run.points));
    // The server repeats the last row of its client.
    runs.dedup_by(|later, earlier| {
        let is_echo = |one: &Run, other: &Run| {
            one.points.len() == 1 && one.points.last() == other.points.last()
        };
        if later.test == earlier.test && is_echo(earlier, later) {
            std::mem::swap(later, earlier);
        }
        later.test == earlier.test && is_echo(later, earlier)
    });
    runs
}

/// `15050: Bandwidth average: 938.695 MB/sec`, below the line that gives the size.
pub fn rdma_bw(lines: &[&str]) -> Vec<Run> {
    let (mut bytes, mut is_bidirectional) = (None, false);
    let mut runs = Vec::new();
    for line in lines {
        if let Some(size) = word_after(line, "| size=") {
            (bytes, is_bidirectional) = (size.parse().ok(), line.contains("duplex=1"));
        }
        let average = word_after(line, "Bandwidth average:")
            .filter(|_| line.contains(" MB/sec"))
            .and_then(rate);
        runs.extend(average.map(|average| {
            let points = vec![Point { bytes, gbps: average * MEBIBYTES }];
            Run { test: "rdma_bw".to_owned(), points, is_bidirectional, ..Run::default() }
        }));
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn the_heading_alone_decides_between_bandwidth_and_latency(values in prop::collection::vec(1..99_999u32, 1..20)) {
            let rows: String = values.iter().zip(0..).map(|(value, power)| format!("{} {value}.00\n", 1 << power)).collect();
            let bandwidth = crate::bench::parse(&format!("# Size Bandwidth (MB/s)\n{rows}")).unwrap();
            let best = f64::from(*values.iter().max().unwrap()) * MEGABYTES;
            prop_assert_eq!(bandwidth[0].best().unwrap().gbps, best);
            let latency = crate::bench::parse(&format!("# Size Latency (us)\n{rows}")).unwrap();
            prop_assert_eq!((latency[0].kind, latency[0].best()), (TestKind::Latency, None));
            prop_assert!(crate::bench::parse(&rows).is_err());
        }
    }
}
