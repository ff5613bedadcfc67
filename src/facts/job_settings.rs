//! Facts about a job's variables, and about the devices, GIDs and networks that they choose.

use super::{Applies, Fact, Kind, Reader, Type, listed};
use crate::host::{GidUse, JobHost};
use crate::values::Reading::{self, Known};
use crate::values::{Order, Topic, Value, hostlist};

/// The facts whose names end in that of a variable.
pub static OF_VARIABLES: [Fact; 3] = [
    of_variable(
        "env.NAME",
        "A variable of NCCL, UCX, libfabric or Open MPI; `--mca btl` is `env.OMPI_MCA_btl`. Absent \
         unless the input sets it, and unknown if it gives two values.",
        |own, name| own.variable(name).map(Value::from),
    ),
    of_variable(
        "missing_devices.NAME",
        "The items of that variable that name no active RDMA port. Absent if there are none, or if \
         the input does not list the host's ports.",
        |own, name| names(own.missing_devices(name).unwrap_or_default()).map(Value::from),
    ),
    of_variable(
        "missing_interfaces.NAME",
        "Its value, if that fits none of the interfaces that `ip` lists.",
        |own, name| Reading::or_absent(own.missing_interfaces(name)).map(Value::from),
    ),
];

const fn of_variable(
    name: &'static str,
    meaning: &'static str,
    read: fn(&JobHost, &str) -> Reading<Value>,
) -> Fact {
    let (value_type, kind) = (Type::Parameter, Kind::Label);
    Fact {
        name,
        value_type,
        kind,
        roles: &[],
        meaning,
        topic: Some(Topic::JobLog),
        applies: Applies::Anywhere,
        reader: Reader::Variable(read),
    }
}

pub const FACTS: &[Fact] = facts! { Job(host, job, own);
    @(JobLog)
    "job.rails_from_settings", Flag, Derived, "No log lists its ports, so they are those that `NCCL_IB_HCA` chooses."
        => Known(!own.rails.is_empty() && !own.has("ports"));
    "job.no_device_left", Flag, Derived, "`NCCL_IB_HCA` chooses none of the host's active ports."
        => Known(own.is_left_no_device());
    "job.host_devices", Places, Label, "The host's active RDMA devices, if the input lists them all."
        => names(own.usable_devices());
    "job.connection_failed", Flag, Derived, "Some host could not connect a queue pair, or ran out of retries at the start."
        => Known(job.could_not_connect);
    "job.bootstrapped", Flag, Derived, "The log shows the interface on which NCCL started."
        => Known(own.has("bootstrap") || own.has("network"));
    "job.bootstrap_networks", Places, Derived,
    "A host and its interface for each network on which hosts started, if there are several and none got further."
        => listed(job.split_bootstrap(own).into_iter().map(|(host, interface)| format!("{host} on {interface}")));
    "job.gid_fault", Text, Derived,
    "What is wrong with the GID in use: `empty`, `peer-empty`, `differs` between the ends, `link-local` or `v1`."
        => of_gid(own, |gid| Some(gid.fault.name()));
    "job.gid", Places, Derived, "That GID in words, as in `GID 0 of mlx5_1`. This and the next three are absent if it has no fault."
        => of_gid(own, |gid| Some(in_words(&gid)));
    "job.gid_chosen_by", Text, Derived, "The variable that chose its index, or perftest's `-x`."
        => of_gid(own, |gid| gid.chooser);
    "job.gid_to_use", Number(""), Derived, "The index that is a RoCE v2 GID with an IP address on each device of the job."
        => of_gid(own, |gid| gid.better.map(usize::from));
    "job.gid_table_read", Bool, Derived, "The input shows the table of those devices."
        => of_gid(own, |gid| Some(gid.has_table));
};

fn names(mut names: Vec<&str>) -> Reading<String> {
    names.order_by_key(|name| hostlist::sort_key(name));
    listed(names.into_iter().map(String::from))
}

fn of_gid<T>(own: &JobHost, part: impl FnOnce(GidUse) -> Option<T>) -> Reading<T> {
    Reading::or_absent(own.gid_use().and_then(part))
}

fn in_words(gid: &GidUse) -> String {
    let which = gid.index.map_or("the GID".to_owned(), |index| format!("GID {index}"));
    let place = names(gid.devices.clone()).ok().map(|devices| format!(" of {devices}"));
    which + &place.unwrap_or_default()
}
