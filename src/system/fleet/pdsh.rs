//! Runs a command on many hosts through real pdsh.

use super::supervisor::{self, Supervisor, TimeLimits};
use crate::fleet::transport::{
    complaints::Complaints, labelled::Sorter, lines::Lines, replies::Replies,
};
use crate::fleet::{Absence, Digest, Gathered};
use crate::values::{Error, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::Pid;
use std::io::{self, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread, time::Duration};

const DEFAULT_COMMAND_SECONDS: u32 = 60;
const DEFAULT_FANOUT: u64 = 32;
const DEFAULT_CONNECT_SECONDS: u32 = 10;
/// Half of a pipe, and less time than pdsh needs to fill the other half.
const BATCH_BYTES: usize = 32 * 1024;
const BATCH_WAIT: Duration = Duration::from_millis(4);

pub struct Targets {
    pub names: Vec<String>,
    /// pdsh runs a host as often as it is named, and each `-x` with one of these lists takes
    /// one such naming away.
    pub(super) repeats: Vec<String>,
}

#[derive(Default)]
pub struct Plan {
    /// pdsh's options that choose hosts, and whatever else is passed through.
    pub selectors: Vec<String>,
    pub transport: Option<String>,
    pub fanout: Option<u64>,
    pub user: Option<String>,
    pub connect_seconds: Option<u32>,
    pub command_seconds: Option<u32>,
    pub remote_command: Option<String>,
    pub sudo: bool,
    pub push: bool,
    /// What follows `hcaaudit capture`.
    pub capture_options: Vec<String>,
}

fn quote(word: &str) -> Result<String> {
    Ok(shlex::try_quote(word).map_err(|error| error.to_string())?.into_owned())
}

/// Plain words that start with a program's name. A shell for each host would cost half as much again.
fn needs_no_shell(command: &str) -> bool {
    let is_plain =
        command.replace("%h", "").chars().all(|c| c.is_ascii_alphanumeric() || " ._/-".contains(c));
    let program = command.split_whitespace().next().unwrap_or_default();
    let search = env::var_os("PATH").unwrap_or_default();
    is_plain && env::split_paths(&search).any(|directory| directory.join(program).is_file())
}

/// pdsh writes line by line. Waking for each would take CPU time from pdsh itself.
struct BatchedReader<R>(R);

impl<R: Read> Read for BatchedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        if length < buffer.len().min(BATCH_BYTES) {
            thread::sleep(BATCH_WAIT);
        }
        Ok(length)
    }
}

pub(super) fn not_started(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => {
            "pdsh is not installed; install it with `apt install pdsh` or `dnf install pdsh pdsh-rcmd-ssh`".into()
        }
        _ => Error::from(error).about("pdsh"),
    }
}

impl Plan {
    /// `None` leaves the choice to the site's pdsh. Unconfigured, Debian's would choose rsh.
    pub(super) fn transport(&self) -> Option<String> {
        let passed = self.selectors.iter().skip_while(|word| *word != "-R").nth(1).cloned();
        let from_environment = || env::var("PDSH_RCMD_TYPE").ok().filter(|name| !name.is_empty());
        let has_site_default = Path::new("/etc/pdsh/rcmd_default").exists();
        self.transport
            .clone()
            .or(passed)
            .or_else(from_environment)
            .or((!has_site_default).then(|| "ssh".to_owned()))
    }

    pub(super) fn pdsh(&self, transport: Option<&str>) -> Command {
        let mut pdsh = Command::new("pdsh");
        // -K keeps domains in the labels, so that they equal the targets' names.
        pdsh.args(["-K", "-b"]).args(transport.into_iter().flat_map(|name| ["-R", name]));
        pdsh.stdin(Stdio::null());
        pdsh
    }

    /// The transport and the words of the command.
    fn command(&self) -> Result<(Option<String>, Vec<String>)> {
        let transport = self.transport();
        let is_local = transport.as_deref() == Some("exec");
        let sudo = if self.sudo { "sudo -n " } else { "" };
        let capture = format!("capture {}", self.capture_options.join(" "));
        if self.push {
            return Ok((Some("exec".to_owned()), self.push_command(sudo, &capture, is_local)?));
        }
        let command = self.remote_command.clone().unwrap_or(format!("hcaaudit {capture}"));
        // The space keeps a final % from being the last character, which pdsh mishandles.
        let command = format!("{sudo}{command} ");
        let words = match is_local {
            true if needs_no_shell(&command) => {
                command.split_whitespace().map(String::from).collect()
            }
            true => vec!["sh".to_owned(), "-c".to_owned(), command],
            false => vec![command],
        };
        Ok((transport, words))
    }

    /// pdsh forwards no input, so it starts ssh itself with this binary as the input.
    fn push_command(&self, sudo: &str, capture: &str, is_local: bool) -> Result<Vec<String>> {
        let script = format!(
            "f=$(mktemp) || exit; clean() {{ rm -f \"$f\"; }}; trap clean EXIT; trap exit HUP INT TERM PIPE; \
             cat >\"$f\" && chmod 700 \"$f\" && {sudo}\"$f\" {capture}"
        );
        let remote = format!("sh -c {}", quote(&script)?);
        let binary = quote(&env::current_exe()?.to_string_lossy())?.replace('%', "%%");
        let extra = env::var("PDSH_SSH_ARGS_APPEND").unwrap_or_default();
        let user = self
            .user
            .as_deref()
            .map(quote)
            .transpose()?
            .map_or(String::new(), |user| format!("-l {user}"));
        let connect = self.connect_seconds.unwrap_or(DEFAULT_CONNECT_SECONDS);
        let run = match is_local {
            true => remote,
            false => format!(
                "ssh -a -x -oBatchMode=yes -oConnectTimeout={connect} {extra} {user} %h {}",
                quote(&remote)?
            ),
        };
        Ok(vec!["sh".to_owned(), "-c".to_owned(), format!("exec {run} <{binary}")])
    }

    /// With too few descriptors pdsh silently loses hosts, and with very many each child is slow
    /// to close them all. It inherits our limit.
    fn fit_descriptor_limit(&self) -> Result<u64> {
        let from_environment = || env::var("FANOUT").ok()?.parse().ok();
        let fanout = self.fanout.or_else(from_environment).unwrap_or(DEFAULT_FANOUT);
        let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE).map_err(io::Error::from)?;
        let soft = fanout.saturating_mul(8).saturating_add(256).min(hard);
        setrlimit(Resource::RLIMIT_NOFILE, soft, hard).map_err(io::Error::from)?;
        Ok(fanout.min(soft.saturating_sub(64) / 8).max(1))
    }

    /// The files from which pdsh reads its hosts.
    pub fn host_files(&self) -> Vec<PathBuf> {
        let items = self.selectors.iter().flat_map(|word| word.split(','));
        let named = items.filter_map(|item| item.trim_start_matches('-').strip_prefix('^'));
        named.map(PathBuf::from).chain(env::var_os("WCOLL").map(PathBuf::from)).collect()
    }

    /// 0 is no limit. As for pdsh, an option that is passed through comes last, and wins.
    fn seconds_for_each_host(&self) -> u32 {
        let passed = self.selectors.iter().skip_while(|word| *word != "-u").nth(1);
        let from_environment = || env::var("PDSH_COMMAND_TIMEOUT").ok()?.parse().ok();
        (passed.and_then(|seconds| seconds.parse().ok()))
            .or(self.command_seconds)
            .or_else(from_environment)
            .unwrap_or(DEFAULT_COMMAND_SECONDS)
    }

    fn time_limits(&self, hosts: usize, fanout: u64) -> Option<TimeLimits> {
        let each_host = Duration::from_secs(self.seconds_for_each_host().into());
        let connect = self.connect_seconds.unwrap_or(DEFAULT_CONNECT_SECONDS);
        let round = each_host + Duration::from_secs(u64::from(connect) + 10);
        // A fanout that is passed through is not known here.
        let is_passed = self.selectors.iter().any(|word| word.starts_with("-f"));
        let rounds = (hosts as u64).div_ceil(if is_passed { 1 } else { fanout }) as u32;
        let whole_run = round.saturating_mul(rounds);
        (!each_host.is_zero()).then_some(TimeLimits { each_host, whole_run })
    }

    /// Says too whether a signal ended the run.
    pub fn run<T: Send>(
        &self,
        targets: &Targets,
        digest: Digest<T>,
    ) -> Result<(Gathered<T>, bool)> {
        let (transport, words) = self.command()?;
        let mut pdsh = self.pdsh(transport.as_deref());
        let (fanout, is_exec) =
            (self.fit_descriptor_limit()?, transport.as_deref() == Some("exec"));
        let options = [
            ("-f", Some(fanout.to_string())),
            ("-l", self.user.clone()),
            // The exec module refuses this option, since it connects to nothing.
            ("-t", self.connect_seconds.filter(|_| !is_exec).map(|seconds| seconds.to_string())),
            ("-u", Some(self.seconds_for_each_host().to_string())),
        ];
        pdsh.args(
            options
                .into_iter()
                .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
                .flatten(),
        );
        let signals = supervisor::catch_signals()?;
        pdsh.args(targets.repeats.iter().flat_map(|hosts| ["-x", hosts]));
        pdsh.args(&self.selectors).args(words).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = pdsh.process_group(0).spawn().map_err(not_started)?;
        let (stdout, stderr) =
            child.stdout.take().zip(child.stderr.take()).ok_or("pdsh has no output")?;
        let limits = self.time_limits(targets.names.len(), fanout);
        let supervisor = Supervisor::start(Pid::from_raw(child.id() as i32), signals, limits);

        let mut complaints = Complaints::of_only(&targets.names);
        let is_capture_last = |command: &String| !command.contains([';', '&', '\n']);
        let replies = match self.remote_command.as_ref().is_none_or(is_capture_last) {
            true => Replies::of_snapshots_alone(digest),
            false => Replies::new(digest),
        };
        let sorted = thread::scope(|scope| {
            scope.spawn(|| {
                let mut lines = Lines::new(BufReader::new(stderr), "");
                while let Some(line) = lines.next_text() {
                    complaints.add(&line);
                }
            });
            let mut lines =
                Lines::new(BufReader::with_capacity(1 << 16, BatchedReader(stdout)), "");
            Sorter::of_only(&targets.names).sort(&mut lines, &replies)
        });
        let cut_off = supervisor.stop();
        child.wait()?;
        sorted?;
        Ok((replies.finish(&complaints, cut_off)?, cut_off == Some(Absence::Interrupted)))
    }
}
