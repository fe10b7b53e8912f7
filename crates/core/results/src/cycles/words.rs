//! What bounds a loop, in words.

use isascope_analysis::cycles::{Amount, Limit, Region};
use isascope_model::target::{Pipe, Vendor};

use super::Bounds;
use crate::places::{position, short};
use crate::words::{counted, grouped};

/// From this part of a limit on, a waste is named as what bounds.
const MOSTLY: f64 = 0.4;

/// Such as `1,024`, `12.5` or `0.25`.
pub fn number(value: f64) -> String {
    let places = match value {
        100.0.. => return grouped(value.round() as u64),
        10.0.. => 1,
        0.1.. | ..=0.0 => 2,
        _ => 1 - value.log10().floor() as i32,
    };
    let text = format!("{value:.0$}", places.clamp(0, 12) as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Such as `87%`.
pub fn percent(share: f64) -> String {
    format!("{:.1$}%", 100.0 * share, usize::from(share > 0.0 && share < 0.01))
}

/// What a limit is, after "bound by".
pub fn meaning(limit: Limit, vendor: Vendor) -> &'static str {
    match limit {
        Limit::Pipe(Pipe::Tensor) => "the tensor cores",
        Limit::Pipe(Pipe::Matrix) => "the matrix cores",
        Limit::Pipe(Pipe::Fma) => "single-precision arithmetic and integer products",
        Limit::Pipe(Pipe::FmaHeavy) => "integer products and half precision",
        Limit::Pipe(Pipe::Fp16) => "half-precision arithmetic",
        Limit::Pipe(Pipe::Fp64) => "double-precision arithmetic",
        Limit::Pipe(Pipe::Alu) => "integer and logic instructions",
        Limit::Pipe(Pipe::Xu) => "special functions and conversions",
        Limit::Pipe(Pipe::Lsu) => "load and store instructions",
        Limit::Pipe(Pipe::Uniform) => "the uniform datapath",
        Limit::Pipe(Pipe::Valu) => "vector arithmetic",
        Limit::Pipe(Pipe::Trans) => "special functions",
        Limit::Pipe(Pipe::Salu) => "scalar arithmetic",
        Limit::Pipe(Pipe::Vmem) => "vector memory instructions",
        Limit::Issue => "issue slots",
        Limit::Shared => vendor.terms().shared_memory,
        Limit::L1 => "the L1 cache",
        Limit::L2 => "the traffic to and from L2",
        Limit::Chain => "its loop-carried chain",
        Limit::Stalls if vendor == Vendor::Amd => "issue latency, as it has few waves",
        Limit::Stalls => "issue latency, as it has few warps",
    }
}

/// The same for a region, with the waste that makes up much of its limit.
pub fn cause(bounds: Bounds<'_>, region: &Region) -> String {
    let (load, vendor) = (&region.load, bounds.context.kernel.vendor());
    let (limit, cycles) = load.bound();
    let is_mostly = |amount: Amount| load[amount] >= MOSTLY * cycles;
    let local = load[Amount::LocalBytes] / f64::from(bounds.cycles.costs.rates.l1_bytes);
    match limit {
        Limit::Shared if is_mostly(Amount::Conflicts) => {
            format!("bank conflicts in {}", meaning(limit, vendor))
        }
        Limit::L1 if is_mostly(Amount::ScatteredL1) => {
            "uncoalesced accesses to global memory".to_owned()
        }
        Limit::L2 if is_mostly(Amount::ScatteredL2) => {
            "uncoalesced accesses to global memory".to_owned()
        }
        Limit::L1 | Limit::Pipe(Pipe::Lsu | Pipe::Vmem)
            if local >= MOSTLY * load[Limit::L1] && load[Limit::L1] >= MOSTLY * cycles =>
        {
            format!("accesses to {} memory", vendor.terms().local)
        }
        Limit::Pipe(Pipe::Lsu) if load[Limit::Shared] > 2.0 * load[Limit::L1] => {
            "the instructions that access shared memory".to_owned()
        }
        Limit::Pipe(Pipe::Lsu) if load[Limit::L1] > 2.0 * load[Limit::Shared] => {
            "the instructions that access global memory".to_owned()
        }
        _ => meaning(limit, vendor).to_owned(),
    }
}

/// Such as `the loop at 0x01a0 (gemm.cu:12)`.
pub fn name(bounds: Bounds<'_>, region: &Region) -> String {
    let line = bounds.line_of(region).map_or(String::new(), |it| format!(" ({})", short(it)));
    match region.id {
        Some(_) => format!("loop at {}{line}", position(bounds.places.code, region.ends[0])),
        None => "kernel".to_owned(),
    }
}

/// What bounds the kernel.
pub fn summary(bounds: Bounds<'_>) -> String {
    let (region, terms) = (bounds.cycles.hot_region(), bounds.context.kernel.vendor().terms());
    if region.cycles() == 0.0 {
        return "The kernel has no work to bound.".to_owned();
    }
    let (name, cause, least) =
        (name(bounds, region), cause(bounds, region), number(region.cycles()));
    let each = if region.id.is_some() {
        format!("a {}'s iteration", terms.wave)
    } else {
        format!("a {}", terms.wave)
    };
    let unit = terms.multiprocessor;
    if region.load[Amount::Unknown] > 0.0 {
        return format!(
            "What bounds the {name} is not known, as the work of some of its instructions is not. The others take {each} at least {least} {unit} cycles."
        );
    }
    let streaming = bounds.cycles.dram_cycles(region);
    let mut text = match streaming {
        Some(cycles) if !bounds.cycles.is_counted => format!(
            "The {name} is likely bound by device memory: unless a cache has them, the {} bytes of {each} take about {} {unit} cycles, and the {unit} itself needs {least}.",
            number(region.load.global_bytes()),
            number(cycles),
        ),
        _ if bounds.cycles.is_counted => format!(
            "On the {unit}, the {name} is bound by {cause}: {each} takes at least {least} {unit} cycles."
        ),
        _ => {
            format!("The {name} is bound by {cause}: {each} takes at least {least} {unit} cycles.")
        }
    };
    if let Some(share) = region.peak_share().filter(|_| region.is_product) {
        let peak = if region.matrix_share().is_some() {
            "the matrix unit's peak"
        } else {
            "the peak FLOPs without the matrix unit"
        };
        text += &format!(" That allows {} of {peak}.", percent(share));
    }
    if let Some(measured) = region.measured_cycles {
        let about = if region.id.is_some() { "about " } else { "" };
        text += &format!(" In the profile it took {about}{}.", number(measured));
    }
    text
}

/// A region's FLOPs and bytes, a line for each.
pub fn work(bounds: Bounds<'_>, region: &Region) -> Vec<String> {
    let (load, lanes, terms) = (
        &region.load,
        f64::from(bounds.context.wave_size()),
        bounds.context.kernel.vendor().terms(),
    );
    let list = |all: &[(f64, String)]| {
        let parts = Vec::from_iter(
            all.iter()
                .filter(|it| it.0 > 0.0)
                .map(|(value, what)| format!("{} {what}", number(*value))),
        );
        (!parts.is_empty()).then(|| parts.join(", "))
    };
    let by = bounds.matrix_instruction(region).unwrap_or_default();
    let flops = list(&[
        (load[Amount::MatrixFlops], format!("by {by}")),
        (load[Amount::Flops], "by plain arithmetic".to_owned()),
    ]);
    let peak = region
        .peak_share()
        .map_or(String::new(), |it| format!("; at most {} of the peak", percent(it)));
    let bytes = [
        (Amount::Loaded, "read from global memory".to_owned()),
        (Amount::Stored, "written to global memory".to_owned()),
        (Amount::SharedBytes, format!("in {}", terms.shared_memory)),
        (Amount::LocalBytes, format!("in {} memory", terms.local)),
    ];
    let bytes = list(&bytes.map(|(amount, what)| (load[amount] / lanes, what)));
    let lines = [
        flops.map(|it| format!("FLOPs for a thread: {it}{peak}")),
        bytes.map(|it| format!("bytes for a thread: {it}")),
    ];
    lines.into_iter().flatten().collect()
}

/// What a region's bound leaves out or assumes.
pub fn assumptions(bounds: Bounds<'_>, region: &Region) -> Vec<String> {
    let (load, count) = (&region.load, |amount: Amount| region.load[amount].ceil() as usize);
    let is_counted = bounds.cycles.is_counted;
    let all = [
        (
            bounds.cycles.costs.rates.is_assumed,
            "no public source has this GPU's rates, so those of a similar GPU are used".to_owned(),
        ),
        (
            load[Amount::Unknown] > 0.0,
            format!(
                "the work of {} is not known, and counts as none",
                counted(count(Amount::Unknown), "instruction")
            ),
        ),
        (
            load[Amount::Unjudged] > 0.0 && !is_counted,
            "the bound counts an access with no known cost as the cheapest".to_owned(),
        ),
        (
            region.has_open_loop,
            "the bound counts an inner loop once if the code does not say how often it runs"
                .to_owned(),
        ),
        (region.skips_code, "the bound leaves out code that only some iterations run".to_owned()),
        (
            region.has_calls && !is_counted,
            "the bound leaves out the functions that are called".to_owned(),
        ),
    ];
    all.into_iter().filter(|it| it.0).map(|it| it.1).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_two_or_three_digits() {
        let all = [0.0, 0.000_244, 0.25, 4.0, 12.54, 100.0, 1024.4].map(super::number);
        assert_eq!(all, ["0", "0.00024", "0.25", "4", "12.5", "100", "1,024"]);
    }
}
