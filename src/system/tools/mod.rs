//! `--tools`: runs the registry's queries on the live host, and gives their output as a paste.

mod locate;

use super::program::{self, Finished, Stopped};
use crate::host::{Function, Host};
use crate::pci::families::Quirk;
use crate::snapshot::Section;
use crate::sources::{Each, Query, REGISTRY, When};
use crate::values::{Order, limits};
use std::os::unix::process::CommandExt;
use std::{collections::HashSet, process::Command, time::Duration};

const DEVICE: &str = "DEVICE";
const TIMEOUT: Duration = Duration::from_secs(10);
/// mlxconfig needs several seconds for each card, and nvidia-smi for a host whose GPUs sleep.
const SLOW_TIMEOUT: Duration = Duration::from_secs(30);
const LOST_GPU: &str = "Unable to determine the device handle";
const NO_GROUP: u32 = 65_534;
const LONGEST_CAUSE: usize = 100;

#[derive(Clone, Copy)]
pub struct Scope {
    pub with_vendor_tools: bool,
    pub with_counters: bool,
}

pub struct Call {
    pub query: &'static Query,
    device: String,
}

impl Call {
    fn arguments(&self) -> Vec<String> {
        self.query.arguments.split(' ').map(|word| word.replace(DEVICE, &self.device)).collect()
    }

    /// With the program that is installed, or else the usual one.
    pub fn line(&self) -> String {
        let programs = self.query.programs;
        let program =
            programs.iter().find(|program| locate::program(program).is_ok()).or(programs.first());
        format!("{} {}", program.unwrap_or(&""), self.arguments().join(" "))
    }
}

fn queries(scope: Scope) -> impl Iterator<Item = &'static Query> {
    REGISTRY.iter().flat_map(|source| source.queries).filter(move |query| match query.when {
        When::Always => true,
        When::Counting => scope.with_counters,
        When::Vendor => scope.with_vendor_tools,
    })
}

/// For a host that has not been read.
pub fn templates(scope: Scope) -> Vec<Call> {
    queries(scope).map(|query| Call { query, device: DEVICE.to_owned() }).collect()
}

/// No management function is ever named, and no card that is dead or belongs to a guest.
pub fn plan<'h>(host: &'h Host<'h>, scope: Scope) -> Vec<Call> {
    let is_usable =
        |each: &&Function| !each.is_passed_through() && each.registers.all_ones.get() != Some(true);
    let cards = || host.cards.iter().filter(|card| !card.may_be_management(host));
    let functions = || cards().flat_map(|card| host.functions_of(card)).filter(is_usable);
    let mlx5 = |each: &Function| {
        each.address
            .filter(|_| each.has_quirk(Quirk::VendorTools) && !each.is_virtual)
            .map(|address| address.to_string())
    };
    let is_ethernet = |each: &&Function| match each.rdma {
        Some(_) => each.ports().any(|port| port.is_ethernet()),
        None => each.registers.class.get() == Some(0x0200),
    };
    let devices = |each: Each| match each {
        Each::Host => vec![String::new()],
        Each::HostWithNvidiaGpu => {
            Vec::from_iter(host.gpu_functions().any(Function::is_own_nvidia_gpu).then(String::new))
        }
        // A name that starts like an option would be taken for one.
        Each::EthernetInterface => {
            let names = functions().filter(is_ethernet).filter_map(Function::interface_name);
            names.filter_map(crate::snapshot::detail::device_name).collect()
        }
        Each::Mlx5Card => cards()
            .filter_map(|card| card.lowest(host))
            .filter(is_usable)
            .filter_map(mlx5)
            .collect(),
        Each::Mlx5Function => functions().filter_map(mlx5).collect(),
    };
    queries(scope)
        .flat_map(|query| devices(query.each).into_iter().map(move |device| Call { query, device }))
        .collect()
}

/// nvidia-smi fails when it has lost a GPU, and says which on either stream.
fn names_gpu(output: &str, complaints: &str) -> bool {
    output.contains("GPU") || complaints.contains(LOST_GPU)
}

fn with_lost_gpus(output: String, complaints: &str) -> String {
    let lost = complaints.lines().filter(|line| line.contains(LOST_GPU));
    lost.fold(output, |text, line| format!("{text}\n{line}\n"))
}

#[derive(Default)]
pub struct Runner {
    /// Each command behind a prompt, with its output.
    pub transcript: String,
    /// The first failure of each kind of call.
    pub failures: Section,
    /// A program that hung once is not tried again.
    stuck: HashSet<&'static [&'static str]>,
}

impl Runner {
    /// The output, or what failed and why.
    fn output(&mut self, call: &Call) -> Result<String, (String, String)> {
        let Query { programs, arguments, each, when } = call.query;
        let mut found: Vec<_> =
            programs.iter().map(|name| (*name, locate::program(name))).collect();
        found.order_by_key(|(_, path)| path.as_ref().err().copied());
        let Some((name, path)) = found.into_iter().next() else { return Ok(String::new()) };
        let locate::Program { path, user } =
            path.map_err(|missing| (name.to_owned(), missing.to_string()))?;
        let timeout = if *when == When::Vendor || *each == Each::HostWithNvidiaGpu {
            SLOW_TIMEOUT
        } else {
            TIMEOUT
        };
        let mut command = Command::new(path);
        command
            .args(call.arguments())
            .process_group(0)
            .env_clear()
            .envs([("LC_ALL", "C"), ("PATH", locate::SYSTEM_PATH)]);
        if let Some(user) = user {
            command.uid(user).gid(NO_GROUP);
        }
        let kind = format!("{name} {}", arguments.replace(DEVICE, "…"));
        match program::run(&mut command, timeout, limits::TOOL_OUTPUT) {
            Ok(Finished { output, complaints, .. })
                if *each == Each::HostWithNvidiaGpu && names_gpu(&output, &complaints) =>
            {
                Ok(with_lost_gpus(output, &complaints))
            }
            Ok(Finished { output, status: Some(0), .. }) => Ok(output),
            Ok(Finished { output, complaints, .. }) => {
                let said = anstream::adapter::strip_str(&(complaints + &output)).to_string();
                let cause = said
                    .lines()
                    .map(str::trim)
                    .find(|line| !line.is_empty())
                    .unwrap_or("no reason given");
                Err((
                    kind,
                    format!("failed: {}", cause.chars().take(LONGEST_CAUSE).collect::<String>()),
                ))
            }
            Err(stopped) => {
                self.stuck.extend(matches!(stopped, Stopped::TimedOut(_)).then_some(*programs));
                Err((kind, stopped.to_string()))
            }
        }
    }

    pub fn run<'c>(&mut self, calls: impl IntoIterator<Item = &'c Call>) {
        for call in calls {
            match (!self.stuck.contains(call.query.programs)).then(|| self.output(call)) {
                Some(Ok(output)) if !output.trim().is_empty() => {
                    self.transcript += &format!("$ {}\n{output}\n", call.line())
                }
                Some(Err((what, cause))) => self.failures.fill(&what, Some(&cause)),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_that_nvidia_smi_names_on_stderr_is_kept() {
        let lost = "Unable to determine the device handle for GPU3: 0000:4C:00.0: Unknown Error";
        let complaints = format!("WARNING: something else\n{lost}");
        assert!(names_gpu("", &complaints) && !names_gpu("", "Failed to initialize NVML"));
        assert_eq!(with_lost_gpus("GPU0".to_owned(), &complaints), format!("GPU0\n{lost}\n"));
    }
}
