//! A host's platform and BIOS settings, as a report shows them.

use crate::host::Host;
use crate::values::Order;
use serde::Serialize;

#[derive(Serialize)]
pub struct PlatformSummary {
    pub name: String,
    pub title: String,
    /// The host only resembles it, and is held to nothing.
    pub is_guess: bool,
    /// As in `8 GPUs and 8 rails of 400 Gb/s`.
    pub expected: String,
    pub write_gbps: Option<f64>,
    pub all_reduce_gb_per_s: Option<f64>,
    pub sources: Vec<String>,
}

#[derive(Serialize)]
pub struct NamedSetting {
    /// The common name.
    pub setting: &'static str,
    pub name: String,
    pub value: Option<String>,
    pub pending: Option<String>,
}

impl PlatformSummary {
    /// Many makers build with the same GPUs, so outside a cloud a likeness is worth a word only
    /// where the host has fewer or slower rails throughout.
    pub fn of<'h>(host: &'h Host<'h>) -> Option<PlatformSummary> {
        let fit = host.fit()?;
        let platform = &fit.platform;
        let falls_short = || {
            let rails = host.rails_of(platform);
            let fastest = rails.iter().filter_map(|rail| rail.gbps().ok()).reduce(f64::max);
            let is_slower = fastest.zip(platform.rail_gbps).is_some_and(|(own, gbps)| own < gbps);
            let lacks_rails = host.missing_rails(platform).get() > Some(0);
            is_slower || (lacks_rails && host.short_switches.is_empty())
        };
        (!fit.is_guess || platform.cloud.is_some() || falls_short()).then(|| PlatformSummary {
            name: platform.name.clone(),
            title: platform.title.clone(),
            is_guess: fit.is_guess,
            expected: platform.parts(),
            write_gbps: platform.write_gbps,
            all_reduce_gb_per_s: platform.all_reduce.map(|(rate, _)| rate),
            sources: platform.sources.clone(),
        })
    }
}

pub fn bios_settings(host: &Host) -> Vec<NamedSetting> {
    let settings = host.bios_settings().map(|each| NamedSetting {
        setting: each.entry.setting(),
        name: each.name.to_owned(),
        value: each.value.ok().map(String::from),
        pending: each.pending.map(String::from),
    });
    let mut settings: Vec<NamedSetting> = settings.collect();
    settings.order_by_key(|each| each.setting);
    settings
}
