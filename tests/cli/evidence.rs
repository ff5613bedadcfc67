//! Evidence that was given is read, or the report is incomplete.

use crate::sources::paste;
use crate::support::tree::Tree;
use crate::support::{Ran, Scratch, json, outputs, run, shell};
use crate::wrapping::FIRMWARE_ERROR;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const FAULT: &str = "adapter-firmware-error";

/// About the card of [`Tree::healthy`].
pub fn firmware_error() -> String {
    FIRMWARE_ERROR.replace("0000:53:00.0", "0000:02:00.0")
}

/// The brief report of a folder, which its archive must give too, as a file and through a pipe.
fn in_every_packing(folder: &str) -> Ran {
    let (scratch, plain) = (Scratch::new(), run(&[folder, "--format=brief"]));
    let packed =
        r#"tar -C "$1/.." -czf "$2/all.tgz" "${1##*/}" && hcaaudit "$2/all.tgz" --format=brief"#;
    assert_eq!(shell(packed, &[folder, scratch.dir()]), plain);
    assert_eq!(shell(r#"tar -C "$1" -c . | hcaaudit - --format=brief"#, &[folder]), plain);
    plain
}

fn visible_copy(scratch: &Scratch, tree: &Tree) -> String {
    shell(r#"cp -a "$1" "$2""#, &[tree.dir(), &scratch.path("host")]).exits(0);
    scratch.path("host")
}

#[test]
fn text_beside_a_snapshot_is_read() {
    let (snapshot, log) = (Tree::healthy().snapshot(), firmware_error());
    let indent = |line| format!("{:#}\n", serde_json::from_str::<serde_json::Value>(line).unwrap());
    let (start, rest) = snapshot.split_once('\n').unwrap();
    for text in [
        format!("{snapshot}{log}"),
        format!("{log}{snapshot}"),
        format!("{start}\n{log}{rest}"),
        snapshot.lines().map(indent).collect::<String>() + &log,
    ] {
        paste(text, &["--format=brief"]).says(FAULT);
    }
    let greeted = format!("Last login: today\n$ sudo hcaaudit capture\n{snapshot}$ exit\nlogout\n");
    assert_eq!(paste(greeted, &[]), paste(&snapshot, &[]).exits(0));
    paste(format!("{rest}{snapshot}"), &[]).exits(3).says("part of another snapshot");
}

#[test]
fn a_named_input_that_gives_nothing_makes_every_format_incomplete() {
    let (scratch, tree) = (Scratch::new(), Tree::healthy());
    std::fs::create_dir(scratch.path("folder")).unwrap();
    for (path, words) in [
        (scratch.write("dmesg.txt", ""), "dmesg.txt is empty"),
        (scratch.path("folder"), "folder is empty"),
        ("-".to_owned(), "standard input is empty"),
        (scratch.write("notes.txt", "It is slow.\n"), "nothing in notes.txt was understood"),
        (scratch.write("ibstat.txt", "no such command\n"), "nothing in ibstat.txt was understood"),
        (scratch.write("shot.png", b"\x89PNG\0\0\0\xff\xfe"), "nothing in shot.png was understood"),
    ] {
        for format in ["text", "brief", "json", "nagios", "html"] {
            run(&[tree.dir(), &path, "--format", format]).exits(3).says(words);
        }
        paste(run(&["capture", "--redact", tree.dir(), &path]).out, &[]).exits(3);
    }
    let quiet = scratch.write("quiet", "[ 9000.100000] usb 1-1: new high-speed USB device\n");
    run(&[tree.dir(), &quiet]).exits(0);
}

#[test]
fn output_that_is_not_understood_passes_no_check() {
    let scratch = Scratch::new();
    let ports = outputs::ibstat(&outputs::rails(8));
    let expected = json(&[&scratch.write("ports", &ports)])["passed"].clone();
    let commands = "dmesg,journalctl -k,lspci -vvv,lspci -tv,ibstatus,ibv_devinfo,rdma link,ibdev2netdev,\
        ethtool -S eth0,mlxlink -d mlx5_0,mlxconfig -d mlx5_0 q,devlink health,nvidia-smi -q,\
        nvidia-smi topo -m,lsmod,ulimit -l,show_gids,dmidecode,cat /proc/driver/nvidia/version";
    for command in commands.split(',') {
        let path =
            scratch.write("both", format!("{ports}$ {command}\nsomething else 1\nand more: 2\n"));
        assert_eq!(json(&[&path])["passed"], expected, "{command}");
    }
    let in_table: String = FIRMWARE_ERROR.lines().map(|line| format!("| 7 | {line} |\n")).collect();
    paste(format!("{ports}$ dmesg\n{in_table}"), &[]).exits(3).says("log is in a form");
}

#[test]
fn files_are_read_inside_a_tree_and_at_any_depth() {
    for path in ["notes.txt", "logs/today/node.out", "tmp/a/b/c/d/log"] {
        for report in [false, true] {
            let tree = Tree::healthy().file(path, &firmware_error());
            let tree = if report { tree.file("sos_commands/host/uptime", "1 day") } else { tree };
            in_every_packing(&visible_copy(&Scratch::new(), &tree)).says(FAULT);
        }
    }
    let scratch = Scratch::new();
    scratch.write("ticket/snapshot", Tree::healthy().snapshot());
    scratch.write("ticket/a/b/c/d/e/log", firmware_error());
    in_every_packing(&scratch.path("ticket")).says(FAULT);
    std::os::unix::fs::symlink(scratch.path("ticket/a"), scratch.path("ticket/again")).unwrap();
    run(&[&scratch.path("ticket")]).never_says("is a link");
    std::os::unix::fs::symlink(scratch.dir(), scratch.path("ticket/outside")).unwrap();
    run(&[&scratch.path("ticket")]).says("outside is a link to a folder");
}

#[test]
fn what_else_a_healthy_sosreport_holds_leaves_it_complete() {
    let files =
        ["version.txt", "environment", "root/anaconda-ks.cfg", "sos_logs/sos.log", "etc/hosts"];
    let others = ["var/log/dnf.log", "sos_commands/kernel/dmesg", "sos_commands/pci/lspci_-tv"];
    let tree =
        files.iter().chain(&others).fold(Tree::healthy(), |tree, path| tree.file(path, "words"));
    in_every_packing(&visible_copy(
        &Scratch::new(),
        &tree.file("sos_commands/networking/ip_-s_link", ""),
    ))
    .exits(0);
}

#[test]
fn the_other_logs_of_a_host_count_alike_in_a_folder_and_in_an_archive() {
    let (scratch, tree) = (Scratch::new(), Tree::healthy().file("var/log/dnf.log", "words"));
    let (folder, archive) = (visible_copy(&scratch, &tree), scratch.path("host.tar"));
    shell(r#"tar -cf "$1" -C "$2" ."#, &[&archive, &folder]).exits(0);
    assert_eq!(run(&[&archive]), run(&[&folder]).exits(0));
}

#[test]
fn a_host_with_too_many_logs_is_audited_and_the_rest_is_named() {
    let (scratch, tree) = (Scratch::new(), Tree::healthy());
    let folder = visible_copy(&scratch, &tree.file("var/log/0.log", &firmware_error()));
    for number in 1..10_050 {
        std::fs::write(format!("{folder}/var/log/{number}.log"), "").unwrap();
    }
    // A link is no file to read, and must not hide that files were left out.
    for number in 0..100 {
        std::os::unix::fs::symlink("0.log", format!("{folder}/var/log/0-{number}")).unwrap();
    }
    let archive = scratch.path("host.tar");
    shell(r#"tar -cf "$1" --sort=name -C "$2" ."#, &[&archive, &folder]).exits(0);
    for input in [&folder, &archive] {
        let ran = run(&[input, &scratch.write("uname.txt", "$ uname -r\n5.14.0")]);
        let ran = ran.exits(2).says(FAULT).says("and the files after it were not read");
        ran.says("10,000 files").never_says(" more;");
    }
}

#[test]
fn a_syslog_is_read_to_its_end() {
    let noise = format!("Mar  1 10:00:00 node7 systemd[1]: {}\n", "words ".repeat(600));
    let late = firmware_error()
        .lines()
        .map(|line| format!("Mar  1 11:00:00 node7 kernel: {line}\n"))
        .collect::<String>();
    let tree = Tree::healthy().file("var/log/messages", &(noise.repeat(19_000) + &late));
    tree.run(&[]).says(FAULT);
    shell(r#"tar -C "$1" -c . | hcaaudit -"#, &[tree.dir()]).says(FAULT);
}

/// Texts about [`Tree::healthy`]'s host that each prove a fault.
fn faults() -> Vec<String> {
    let aer = "[900.100000] mlx5_core 0000:02:00.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer\n";
    let job = std::fs::read_to_string(crate::tickets::case("misread/pytorch-rank-prefix")).unwrap();
    let sockets =
        std::fs::read_to_string(crate::tickets::case("nccl-falls-back-to-sockets")).unwrap();
    let health = "pci/0000:02:00.0:\n  reporter fw_fatal\n    state error error 1 recover 0\n";
    let limit = "$ ulimit -l\n64\n";
    vec![firmware_error(), aer.into(), job, sockets, health.into(), limit.into()]
}

/// None of these shows a later recovery.
fn harmless() -> Vec<String> {
    let texts = [
        "Thanks for looking.\n",
        "$ dmesg | grep nvme\n",
        "```\n",
        "[    0.000000] Linux version 5.14.0-427.el9.x86_64\n",
        "[    2.500000] mlx5_core 0000:02:00.0: firmware version: 16.35.1012\n",
        "[99000.000000] usb 1-1: new high-speed USB device\n",
        "max locked memory (kbytes, -l) unlimited\n",
        "node7:10:10 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB ; OOB eth0:192.0.2.1<0>\n",
        "pci/0000:02:00.0:\n  reporter fw_fatal\n    state healthy error 0 recover 0\n",
        "Note: this is odd\n",
        "$ ucx_info -v\n# Version 1.15.0\n",
    ];
    texts.map(String::from).into()
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(2007), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn adding_reordering_or_joining_evidence_never_makes_a_fault_ok(
        parts in (prop::sample::select(faults()), prop::sample::subsequence(harmless(), 0..6))
            .prop_flat_map(|(fault, mut parts)| {
                parts.extend([fault, "SNAPSHOT".to_owned()]);
                Just(parts).prop_shuffle()
            }),
        places in prop::collection::vec(0..3usize, 8),
        as_folder: bool,
    ) {
        static SNAPSHOT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| Tree::healthy().snapshot());
        let (scratch, mut files) = (Scratch::new(), vec![String::new(); 3]);
        parts.iter().zip(places).for_each(|(part, file)| files[file] += &part.replace("SNAPSHOT", &SNAPSHOT));
        let filled = files.iter().zip(0..).filter(|(text, _)| !text.is_empty());
        let paths = Vec::from_iter(filled.map(|(text, n)| scratch.write(&format!("part{n}"), text)));
        let inputs = if as_folder { vec![scratch.dir()] } else { paths.iter().map(String::as_str).collect() };
        let ran = run(&inputs);
        prop_assert_ne!(ran.code, 0, "{}", ran.out);
    }
}

#[test]
fn each_fault_of_that_property_is_one_and_the_rest_is_none() {
    let snapshot = Tree::healthy().snapshot();
    for fault in faults() {
        assert!([1, 2].contains(&paste(snapshot.clone() + &fault, &[]).code), "{fault}");
    }
    paste(snapshot + &harmless().concat(), &[]).exits(0);
}
