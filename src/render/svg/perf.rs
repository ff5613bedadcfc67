//! Bandwidth against message size as SVG, with several results overlaid.

use super::NAMESPACE;
use crate::case::Verdict;
use crate::perf::PerfReport;
use crate::render::curves::{Curve, curves, size_label};
use crate::render::markup::finish;
use crate::values::{Order, Value};
use maud::{Markup, html};

const LEFT: f64 = 64.0;
const TOP: f64 = 24.0;
const WIDTH: f64 = 700.0;
const HEIGHT: f64 = 340.0;
const LEGEND_ROW: f64 = 20.0;
/// Told apart with every common kind of colour blindness.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

fn tenths(position: f64) -> String {
    format!("{position:.1}")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> Markup {
    html! { text x=(tenths(x)) y=(tenths(y)) text-anchor=(anchor) { (words) } }
}

/// A line across the plot, in the stroke of the group around it.
fn across(y: f64) -> Markup {
    html! { line x1=(LEFT) x2=(LEFT + WIDTH) y1=(tenths(y)) y2=(tenths(y)) {} }
}

/// 1, 2 or 5 times a power of ten, giving at most eight steps.
fn axis_step(top: f64) -> f64 {
    let power = 10_f64.powf((top / 8.0).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|step| top / step <= 8.0)
        .unwrap_or(10.0 * power)
}

pub fn render(report: &PerfReport) -> String {
    let labelled = |source: &str, curve: Curve| {
        let label =
            if source == curve.label { curve.label } else { format!("{source}: {}", curve.label) };
        Curve { label, ..curve }
    };
    let curves: Vec<Curve> = report
        .results
        .iter()
        .flat_map(|result| curves(&result.runs).into_iter().map(|c| labelled(&result.source, c)))
        .collect();
    finish(plot(&curves, "Gb/s"))
}

/// One plot of the bus bandwidths and one of the rest, each in the unit that the report gives.
pub fn of_case(results: &[Verdict]) -> Vec<Markup> {
    let of_kind = |(is_bus, unit, bits): (bool, &str, f64)| {
        let in_unit = |curve: Curve| Curve {
            points: curve.points.iter().map(|&(bytes, gbps)| (bytes, gbps / bits)).collect(),
            ceiling: curve.ceiling.map(|gbps| gbps / bits),
            ..curve
        };
        let chosen = results.iter().filter(|own| own.bus_bandwidth == is_bus);
        let all = chosen.flat_map(|own| curves(&own.runs)).filter(|own| own.points.len() > 1);
        let shown = Vec::from_iter(all.take(COLOURS.len()).map(in_unit));
        (!shown.is_empty()).then(|| plot(&shown, unit))
    };
    [(true, "GB/s", 8.0), (false, "Gb/s", 1.0)].into_iter().filter_map(of_kind).collect()
}

fn plot(curves: &[Curve], unit: &str) -> Markup {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let powers = || points().filter_map(|(bytes, _)| bytes.checked_ilog2());
    let (first, last) = (powers().min().unwrap_or(0), powers().max().unwrap_or(0) + 1);
    let mut ceilings: Vec<f64> = curves.iter().filter_map(|curve| curve.ceiling).collect();
    ceilings.order_by(f64::total_cmp);
    ceilings.dedup();
    let top = points().map(|(_, gbps)| *gbps).chain(ceilings.clone()).fold(0.001, f64::max) * 1.08;
    let x = |bytes: u64| {
        LEFT + ((bytes as f64).log2() - f64::from(first)) / f64::from(last - first) * WIDTH
    };
    let y = |gbps: f64| TOP + HEIGHT * (1.0 - gbps / top);

    let legend_top = TOP + HEIGHT + 64.0;
    let (width, height) = (LEFT + WIDTH + 24.0, legend_top + LEGEND_ROW * curves.len() as f64);
    let step = axis_step(top);
    let levels = (0..=8).map(|n| f64::from(n) * step).filter(|&gbps| gbps <= top);
    let sizes = (first..last)
        .filter(|power| powers().next().is_some() && (power % 2 == 0 || last - first < 8))
        .map(|power| 1_u64 << power);
    let corner = |&(bytes, gbps): &(u64, f64)| format!("{:.1},{:.1}", x(bytes.max(1)), y(gbps));
    let line = |points: &[(u64, f64)]| match *points {
        [(0, gbps)] => across(y(gbps)),
        [(bytes, gbps)] => html! { circle cx=(tenths(x(bytes))) cy=(tenths(y(gbps))) r="4" {} },
        _ => html! { polyline points=(Vec::from_iter(points.iter().map(corner)).join(" ")) {} },
    };
    html! {
        svg xmlns=(NAMESPACE) width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="sans-serif" font-size="13" {
            title { "Bandwidth against message size" }
            rect width="100%" height="100%" class="paper" fill="#fff" {}
            @for gbps in levels {
                g class="grid" stroke="#ddd" { (across(y(gbps))) }
                (text(LEFT - 8.0, y(gbps) + 4.0, "end", &Value::from(gbps).to_string()))
            }
            @for bytes in sizes { (text(x(bytes), TOP + HEIGHT + 18.0, "middle", &size_label(bytes))) }
            (text(LEFT - 8.0, TOP - 8.0, "end", unit))
            (text(LEFT + WIDTH / 2.0, TOP + HEIGHT + 40.0, "middle", "message size in bytes"))
            @if ceilings.is_empty() {
                (text(LEFT + WIDTH, TOP - 8.0, "end", "no ceiling is known; the text report says why"))
            }
            @for gbps in ceilings {
                g stroke="currentColor" stroke-dasharray="6 4" { (across(y(gbps))) }
                (text(LEFT + 6.0, y(gbps) - 6.0, "start", &format!("ceiling {} {unit}", Value::from(gbps))))
            }
            @for ((curve, colour), row) in curves.iter().zip(COLOURS.iter().cycle()).zip(0..) {
                @let baseline = legend_top + LEGEND_ROW * f64::from(row);
                g stroke=(colour) stroke-width="2" fill="none" { (line(&curve.points)) }
                rect x=(LEFT) y=(baseline - 6.0) width="18" height="4" fill=(colour) {}
                (text(LEFT + 26.0, baseline, "start", &curve.label))
            }
        }
    }
}
