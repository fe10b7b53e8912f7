//! Works out the documents of one kernel.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use isascope_analysis::findings::Severity;
use isascope_library::analysis::{Analysis, Detail, Loader};
use isascope_library::demangle::demangle;
use isascope_library::tally::Event;
use isascope_library::{Error, GivenLaunch, Kernel, Reader};
use isascope_model::{Arch, Kind};
use isascope_render::page::{self, FindingsRow, KernelRow, Ptx, Region};

use crate::errors::{describe_cause, is_fault};

/// A name and JSON.
pub type Document = (String, Vec<u8>);

/// Whether `other` is the PTX that a kernel can have been compiled from.
pub fn is_ptx_of(own: &Kernel, other: &Kernel) -> bool {
    (own.kind(), other.kind()) == (Kind::Cubin, Kind::Ptx)
        && own.arch().map(Arch::base) == other.arch().map(Arch::base)
        && (own.name(), own.launch()) == (other.name(), other.launch())
}

pub struct Documents {
    pub loader: Loader,
    pub launch: GivenLaunch,
}

impl Documents {
    pub fn row(&self, kernel: &Kernel) -> KernelRow {
        KernelRow::new(kernel.subject_named(&demangle(kernel.name())), kernel.bytes(), &self.launch)
    }

    pub fn findings(&self, kernel: &Kernel, events: &mut Vec<Event>) -> FindingsRow {
        let result = kernel.analyse(&self.loader, Detail::Named, events, |analysis| {
            Ok(match analysis.code().knows_registers() {
                true => FindingsRow::new(
                    analysis.report(&analysis.findings(&self.launch, Severity::MATTERS)?),
                ),
                false => FindingsRow::unknown("Its registers are not known".to_owned()),
            })
        });
        result.unwrap_or_else(|error| {
            let row = FindingsRow::unknown(describe_cause(&error));
            if is_fault(&error) {
                events.push(Event::Failed(error));
            }
            row
        })
    }

    /// The kernel's own, and those of up to so many regions of its graph, the fullest first.
    pub fn all(
        &self,
        kernel: &Kernel,
        ptx: Option<&Kernel>,
        max_regions: usize,
    ) -> Result<Vec<Document>, Error> {
        let key = page::key(kernel.subject());
        kernel.analyse(&self.loader, Detail::Named, &mut Vec::new(), |analysis| {
            let ptx = self.ptx(analysis, kernel, ptx);
            let own = page::kernel::of_code(analysis, &self.launch, &self.loader.source_text, ptx)?;
            let mut documents = vec![(format!("kernel/{key}"), own)];
            let (mut regions, mut waiting) =
                (vec![Region::ALL], BinaryHeap::from([(0, Reverse(0))]));
            while let Some((_, Reverse(next))) =
                waiting.pop().filter(|_| documents.len() <= max_regions)
            {
                let (document, inner) = regions[next].draw(analysis.flow_graph()?);
                documents.push((format!("flow/{key}/{}", regions[next].name()), document));
                for (peak, region) in inner {
                    waiting.push((peak, Reverse(regions.len())));
                    regions.push(region);
                }
            }
            Ok(documents)
        })
    }

    /// One region of its graph.
    pub fn region(&self, kernel: &Kernel, region: &Region) -> Result<Vec<u8>, Error> {
        kernel.analyse(&self.loader, Detail::Named, &mut Vec::new(), |it| {
            Ok(region.draw(it.flow_graph()?).0)
        })
    }

    /// The text that a cubin keeps, or else `other`, or that of a file beside it as Triton leaves one.
    fn ptx(&self, analysis: &Analysis<'_>, kernel: &Kernel, other: Option<&Kernel>) -> Option<Ptx> {
        let kept = analysis.module.ptx_lines(analysis.index);
        let text = |it: &Analysis<'_>| Ok(Ptx::beside(it.code()));
        let read =
            |ptx: &Kernel| ptx.analyse(&self.loader, Detail::Bare, &mut Vec::new(), text).ok();
        let beside = || {
            let file = Some(kernel.origin().file())
                .filter(|it| it.extension().is_some_and(|it| it == "cubin"));
            let path = Some(file?.with_extension("ptx")).filter(|it| it.is_file())?;
            read(&Reader::new().open(path).flatten().find(|other| is_ptx_of(kernel, other))?)
        };
        kept.and_then(|(map, text)| Ptx::kept(analysis.code(), &map, &text))
            .or_else(|| read(other?))
            .or_else(beside)
    }
}
