//! What the findings about loops of products say, and what they suggest.

use isascope_analysis::cycles::{Amount, Limit};
use isascope_analysis::findings::Finding;
use isascope_model::work::Factor;
use isascope_model::{Class, InstId};
use itertools::Itertools;

use super::words::{Report, Words, for_tools, tally};
use crate::cycles::{Bounds, words as cycles};
use crate::words::counted;

fn words(title: String, evidence: impl IntoIterator<Item = String>, advice: &str) -> Words {
    Words { title, evidence: evidence.into_iter().collect(), advice: advice.to_owned() }
}

pub(super) fn serialized(report: Report<'_>, finding: &Finding<'_>, call: Option<InstId>) -> Words {
    let is_assert =
        |it: InstId| report.bounds.is_some_and(|own| own.context.idioms().traps.contains(&it));
    let cause = call.map(|it| {
        let what = if is_assert(it) { "assert" } else { "call" };
        format!(
            "cause: ptxas does that to a kernel with a call, and this one has the {what} at {}",
            report.places.brief(it)
        )
    });
    let advice = match call {
        Some(call) if is_assert(call) => "remove the assert, or build with -DNDEBUG",
        Some(_) => "inline or remove the call; printf is one too",
        None => {
            "read warning C7510 of ptxas -v, which has the reason; leave the accumulators alone between wgmma.fence and the wait, and wait once for a whole group"
        }
    };
    let evidence =
        "each is awaited before the next starts, so the tensor cores run empty in between"
            .to_owned();
    words(
        format!("wgmma is serialized: {}", tally(finding, "product")),
        [evidence].into_iter().chain(cause),
        advice,
    )
}

pub(super) fn not_pipelined(report: Report<'_>, finding: &Finding<'_>) -> Words {
    let kernel = report.subject.kernel;
    let advice = match kernel.launch.as_ref().and_then(|it| it.stages) {
        Some(2..) => {
            "Triton could not pipeline these loads, so check that they are aligned, that they feed tl.dot directly, and that the loop is a for loop with no branch around them"
        }
        _ => for_tools(
            kernel,
            [
                "raise num_stages to 2 or more",
                "load the next tile into a second buffer while this one is multiplied, with cp.async or TMA",
                "load the next tile while this one is multiplied, and write it to LDS after the products",
            ],
        ),
    };
    let evidence = "each iteration waits for its own loads before its first product, so only other blocks can hide them";
    words(
        format!("The loop of products is not pipelined: {}", counted(finding.sites.len(), "load")),
        [evidence.to_owned()],
        advice,
    )
}

pub(super) fn lost_alignment(report: Report<'_>, finding: &Finding<'_>, bytes: u32) -> Words {
    let kernel = report.subject.kernel;
    let parameters = kernel.launch.iter().flat_map(|it| &it.parameters);
    let unaligned = parameters
        .filter(|it| it.is_aligned == Some(false))
        .filter_map(|it| it.name.as_deref())
        .join(", ");
    let evidence = format!(
        "each takes only {} for a lane, where 16 can be loaded at once",
        counted(bytes as usize, "byte")
    );
    let cause = (!unaligned.is_empty()).then(|| {
        format!("Triton did not know that these arguments are multiples of 16: {unaligned}")
    });
    let other = "align the tiles and their strides to 16 bytes, and load them as vectors";
    let triton = "pad the tensors so that pointers, strides and sizes are multiples of 16, or say what holds with tl.multiple_of";
    let title = format!("Loads are narrow for lack of alignment: {}", tally(finding, "load"));
    words(title, [evidence].into_iter().chain(cause), for_tools(kernel, [triton, other, other]))
}

pub(super) fn no_matrix_unit(report: Report<'_>, finding: &Finding<'_>, factor: Factor) -> Words {
    let operation = report.places.code.effects.at(finding.sites[0].index).operation;
    let is_single =
        operation.class != Class::Float || operation.result_type.is_none_or(|it| it.bits == 32);
    let (name, condition) = match factor {
        Factor::Tf32 => ("TF32", "if TF32's ten bits of mantissa are enough, "),
        Factor::F16 if is_single => {
            ("half precision", "if half precision is enough for the factors, ")
        }
        Factor::F16 => ("half precision", ""),
        Factor::F64 => ("double precision", ""),
        _ => ("single precision", ""),
    };
    let speed = report.bounds.and_then(|it| {
        let plain = it.cycles.hot_region().load.plain_macs(it.context.wave_size());
        Some(format!(
            ", and the matrix unit has {} times its peak in {name}",
            cycles::number(f64::from(it.cycles.costs.rates.matrix_macs(factor)?) / plain)
        ))
    });
    let how = for_tools(
        report.subject.kernel,
        [
            "use tl.dot with input_precision=\"tf32\" or narrower factors, and tiles of at least 16 by 16",
            "use mma.sync or a library such as CUTLASS",
            "use MFMA or WMMA, or a library such as rocWMMA",
        ],
    );
    let evidence = format!("plain arithmetic multiplies tiles{}", speed.unwrap_or_default());
    words(
        format!("A matrix product without the matrix unit: {}", tally(finding, "multiply-add")),
        [evidence],
        &format!("{condition}{how}"),
    )
}

pub(super) fn load_heavy(bounds: Bounds<'_>) -> Words {
    let (hot, kernel) = (bounds.cycles.hot_region(), bounds.context.kernel);
    let (load, lanes) = (&hot.load, f64::from(bounds.context.wave_size()));
    let is_shared = load[Limit::Shared] > load[Limit::L1];
    let (bytes, memory) = match is_shared {
        true => (load[Amount::SharedBytes] / lanes, kernel.vendor().terms().shared_memory),
        false => (load[Amount::Loaded] / lanes, "global memory"),
    };
    let evidence = format!(
        "a thread moves {} bytes of {memory} for {} FLOPs, which allows {} of the peak",
        cycles::number(bytes),
        cycles::number(load[Amount::MatrixFlops] + load[Amount::Flops]),
        cycles::percent(hot.peak_share().unwrap_or(0.0)),
    );
    let advice = match (kernel.launch.is_some(), hot.matrix_share().is_some(), is_shared) {
        (true, ..) => "use a larger tile, or fewer warps for this one, so that each loaded value is used more often".to_owned(),
        (_, true, _) => "give each warp a larger tile of the result, so that each loaded fragment is used more often".to_owned(),
        (.., true) => "let each thread keep a tile of results in registers, such as 8 by 8, so that each loaded value is used several times".to_owned(),
        _ => format!("load tiles into {} once for the whole block, and let each thread keep several results", kernel.vendor().terms().shared_memory),
    };
    words("The loop reuses too little of what it loads".to_owned(), [evidence], &advice)
}
