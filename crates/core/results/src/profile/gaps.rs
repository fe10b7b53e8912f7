//! What a profile lacks or assumes, and the command that collects the rest.

use isascope_analysis::profile::Measured;
use isascope_model::profile::{Count, Method, Unit};

use crate::subject::Subject;
use crate::words::counted;

/// With fewer samples, a share can be off by ten points.
const FEW_SAMPLES: u64 = 100;

/// A launch takes a few microseconds whatever it does.
const SHORT_NS: u64 = 10_000;

const SHORT: &str = "In a launch this short, starting up is much of the time.";
const LOST: &str = "The profiler lost some samples; give it a longer --sampling-interval.";
const LATE: &str = "These samples have no reasons and can be late, so those up to two \
    instructions after a wait are taken to be its own.";
const BY_NAMES: &str = "The table lacks the code's scoreboards, so causes were inferred from the \
    registers that it names. Give the cubin too.";
const ONLY_SAMPLED: &str = "The profile lists only the instructions that were sampled. Give the \
    code object too, so that every wait can be charged.";

const ROCPROFV3: &str = "rocprofv3 --pc-sampling-beta-enabled --pc-sampling-method stochastic \
    --pc-sampling-unit cycles --pc-sampling-interval 1048576 --kernel-trace --output-format json \
    -- PROGRAM";

/// The notes, and the command.
pub(super) fn gaps(subject: Subject<'_>, measured: &Measured) -> (Vec<String>, Option<String>) {
    let (profile, samples) = (&measured.profile, measured.samples());
    let is_nvidia = profile.method == Method::NsightCompute;
    let lacks_samples = samples == 0
        && profile.reported_samples.is_none()
        && (is_nvidia || profile.method == Method::KernelTrace);
    let lacks = [
        (lacks_samples, "samples"),
        (is_nvidia && !profile.has(Count::Executed), "counts for each instruction"),
        (
            is_nvidia
                && ![Unit::Sm, Unit::Memory].iter().all(|it| profile.utilization.contains_key(it)),
            "rates of the GPU's units",
        ),
    ];
    let lacks = match &Vec::from_iter(lacks.iter().filter(|it| it.0).map(|it| it.1))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        all => all.concat(),
    };
    let is_short = profile.duration_ns.is_some_and(|it| it < SHORT_NS * profile.launches as u64);
    let is_rough = profile.method != Method::ThreadTrace && (1..FEW_SAMPLES).contains(&samples);
    let notes = [
        (!lacks.is_empty(), &*format!("This profile has no {lacks}.")),
        (!lacks_samples && samples == 0, "No wave was sampled or traced in it."),
        (is_rough, &format!("With {}, the shares are rough.", counted(samples as usize, "sample"))),
        (is_short, SHORT),
        (profile.has_lost_samples, LOST),
        (profile.method == Method::HostTrapSampling, LATE),
        (measured.is_by_names, BY_NAMES),
        (measured.has_gaps && !profile.has(Count::Executed) && samples > 0, ONLY_SAMPLED),
    ]
    .map(|(applies, note)| applies.then(|| note.to_owned()));
    // A name goes into a command only if no shell can take it for anything else.
    let name = subject.short_name().split('<').next().and_then(|it| it.rsplit([':', ' ']).next());
    let name = name.filter(|it| {
        !it.is_empty() && it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    });
    let filter = name.map_or(String::new(), |it| format!("-k regex:{it} "));
    let collect = (!lacks.is_empty()).then(|| match is_nvidia {
        true => format!("ncu --set full --import-source yes {filter}-o report PROGRAM"),
        false => ROCPROFV3.to_owned(),
    });
    (notes.into_iter().flatten().collect(), collect)
}
