//! The audit of one host.

use crate::measure::{lspci_options, megabytes, memory_ratio, race, ratio, report};
use crate::support::tree::Tree;
use crate::support::{Scratch, binary, corpus, in_project, shell};

pub fn one_host() {
    let scratch = Scratch::new();
    let archive = corpus("sysfs/hwloc-connectx3-mlx4.tar.bz2");
    shell(r#"tar -xf "$1" -C "$2" --strip-components 1"#, &[&archive, scratch.dir()]).exits(0);
    let lspci = ["lspci", "-A", "linux-sysfs", "-O", &lspci_options(scratch.dir()), "-vvv"];
    let audit = [binary(), scratch.dir()];
    let packaged = [&in_project("dist/hcaaudit"), scratch.dir()];
    let [own, packaged, yardstick] = race(301, [&audit, &packaged, &lspci]);
    ratio("137-device tree / lspci -vvv", [own, yardstick], 0.3);
    ratio("the same with the static binary", [packaged, yardstick], 0.3);
    report("137-device tree, MB", megabytes(&audit, "DEL0A30000019"), 15.0, String::new());

    let (small, large) = (Tree::with_many(8, 16), Tree::with_many(80, 16));
    let (small, large) = ([binary(), small.dir()], [binary(), large.dir()]);
    ratio("80 / 8 adapters with 16 VFs each, time", race(41, [&large, &small]), 11.0);
    memory_ratio(
        "80 / 8 adapters with 16 VFs each, memory",
        megabytes(&large, "80 ×"),
        megabytes(&small, "8 ×"),
        11.0,
    );

    let with_logs = |report: &Tree, files: usize| {
        let mut archive =
            tar::Builder::new(std::fs::File::create(scratch.path("sos.tar")).unwrap());
        archive.follow_symlinks(false);
        archive.append_dir_all("sos", report.dir()).unwrap();
        for number in 0..files {
            let mut header = tar::Header::new_gnu();
            header.set_size(2000);
            archive
                .append_data(&mut header, format!("sos/var/log/{number}"), &[b'x'; 2000][..])
                .unwrap();
        }
        archive.finish().unwrap();
        // One reading scatters as widely as the target's margin.
        let mut peaks =
            [(); 9].map(|()| megabytes(&[binary(), &scratch.path("sos.tar")], "checks passed"));
        peaks.sort_by(f64::total_cmp);
        peaks[peaks.len() / 2]
    };
    let sosreport = Tree::healthy().file("sos_commands/date/date", "Thu Jan  1 00:00:00 UTC 2026");
    for (kind, report) in [("sosreport", sosreport), ("plain archive", Tree::healthy())] {
        memory_ratio(
            &format!("{kind} with 100,000 / 10,000 other files, memory"),
            with_logs(&report, 100_000),
            with_logs(&report, 10_000),
            1.05,
        );
    }
}

/// Against the binary that HCAAUDIT_EARLIER names, if it is set.
pub fn against_earlier_release() {
    let Ok(earlier) = std::env::var("HCAAUDIT_EARLIER") else {
        return println!("the comparison with an earlier release needs HCAAUDIT_EARLIER");
    };
    let server = Tree::gpu_server();
    ratio("this host, live / the earlier release", race(501, [&[binary()], &[&earlier]]), 1.2);
    ratio(
        "eight-GPU tree / the earlier release",
        race(301, [&[binary(), server.dir()], &[&earlier, server.dir()]]),
        1.2,
    );
}
