//! rocprofv3's results as JSON: the dispatches of kernels, and the samples of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use isascope_model::profile::{Count, Counts, Method, Profile, Shape};
use isascope_model::target::Vendor;
use isascope_model::{Arch, Gfx};

use super::disassembly;
use super::results::{Agent, Dispatch, Document, Pc, Process, Samples, Sizes, Symbol};
use crate::error::Error;
use crate::limits::{MAX_FUNCTION_BYTES, MAX_LAUNCHES};
use crate::listing::{Listing, Row};
use crate::recording::{Launch, Recording};

/// Stands for the offset of any sample outside the kernel.
const ELSEWHERE: i64 = -4;

pub(crate) fn read(
    text: &[u8],
    beside: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Result<Vec<Recording>, Error> {
    let (document, mut all) = (serde_json::from_slice::<Document>(text)?, Vec::new());
    for process in &document.processes {
        let whole = beside(&format!("{}_code_obj_info.json", process.metadata.pid));
        let whole = whole.as_deref().map(disassembly::listings).transpose();
        let whole = whole.map_err(|error| {
            Error::Json(format!("in the code_obj_info.json beside it: {error}"))
        })?;
        all.extend(Run::new(process).recordings(&whole.unwrap_or_default())?);
    }
    Ok(all)
}

/// One process, with its kernels by where they start.
struct Run<'a> {
    process: &'a Process,
    method: Method,
    samples: &'a Samples,
    /// Code that comes before any symbol has none.
    kernels: BTreeMap<Pc, Option<&'a Symbol>>,
}

impl<'a> Run<'a> {
    fn new(process: &'a Process) -> Self {
        let records = &process.buffer_records;
        let (method, samples) = match (&records.pc_sample_stochastic, &records.pc_sample_host_trap)
        {
            (own, _) if !own.counts.is_empty() => (Method::StochasticSampling, own),
            (_, own) if !own.counts.is_empty() => (Method::HostTrapSampling, own),
            (none, _) => (Method::KernelTrace, none),
        };
        let deltas: HashMap<_, _> =
            process.code_objects.iter().map(|it| (it.code_object_id, it.load_delta)).collect();
        let symbols = process.kernel_symbols.iter().filter(|it| !it.kernel_name.is_empty());
        let placed = symbols.filter_map(|it| {
            let offset = it.address().wrapping_sub(*deltas.get(&it.code_object_id)? as u64);
            Some((Pc { code_object_id: it.code_object_id, code_object_offset: offset }, Some(it)))
        });
        Self { process, method, samples, kernels: placed.collect() }
    }

    /// The start of the kernel that an instruction follows. No size is recorded.
    fn start_before(&self, pc: Pc) -> Option<Pc> {
        let (&start, _) = self.kernels.range(..=pc).next_back()?;
        (start.code_object_id == pc.code_object_id
            && pc.code_object_offset - start.code_object_offset < MAX_FUNCTION_BYTES)
            .then_some(start)
    }

    fn agent(&self, start: Pc) -> Option<&'a Agent> {
        let object = self
            .process
            .code_objects
            .iter()
            .find(|it| it.code_object_id == start.code_object_id)?;
        self.process.agents.iter().find(|it| it.id == object.agent_id)
    }

    fn recordings(mut self, whole: &[Listing]) -> Result<Vec<Recording>, Error> {
        let starts: HashMap<_, _> =
            self.kernels.iter().filter_map(|(&pc, it)| Some(((*it)?.kernel_id, pc))).collect();
        for &pc in self.samples.indices.keys() {
            if self.start_before(pc).is_none() {
                self.kernels.insert(pc, None);
            }
        }
        let dispatches = self.process.buffer_records.kernel_dispatch.iter();
        let dispatches =
            BTreeMap::from_iter(dispatches.map(|it| (it.dispatch_info.dispatch_id, it)));
        let numbers =
            BTreeSet::from_iter(dispatches.keys().chain(self.samples.counts.keys()).copied());
        if numbers.len() > MAX_LAUNCHES {
            return Err(Error::Limit("launches", MAX_LAUNCHES as u64));
        }
        let (none, mut by_kernel) = (BTreeMap::new(), BTreeMap::<Pc, Vec<(u64, Profile)>>::new());
        for number in numbers {
            let (dispatch, counts) = (
                dispatches.get(&number).copied(),
                self.samples.counts.get(&number).unwrap_or(&none),
            );
            let named = dispatch.and_then(|it| starts.get(&it.dispatch_info.kernel_id)).copied();
            let mut parts =
                BTreeMap::<Pc, Vec<_>>::from_iter(named.map(|start| (start, Vec::new())));
            for (&pc, counts) in counts {
                // Samples of no code object have the id 0.
                let nowhere = Pc { code_object_id: 0, code_object_offset: 0 };
                parts
                    .entry(named.or(self.start_before(pc)).unwrap_or(nowhere))
                    .or_default()
                    .push((pc, counts));
            }
            for (start, counts) in parts {
                let profile = self.profile(start, dispatch.filter(|_| named.is_some()), &counts);
                by_kernel.entry(start).or_default().push((number, profile));
            }
        }
        let recording = |(start, profiles): (Pc, Vec<(u64, Profile)>)| {
            let listing = self.listing(start, whole)?;
            let launches =
                profiles.into_iter().map(|(number, it)| Launch::new(&listing.name, number, it));
            let launches = launches.collect();
            Ok(Recording::of_listing(listing, launches))
        };
        by_kernel.into_iter().map(recording).collect()
    }

    fn profile(&self, start: Pc, dispatch: Option<&Dispatch>, counts: &[(Pc, &Counts)]) -> Profile {
        let (mut profile, agent) = (Profile::new(self.method), self.agent(start));
        profile.gpu = agent.and_then(|it| it.product_name.clone());
        profile.multiprocessors = agent.and_then(|it| it.cu_count);
        if let Some((dispatch, symbol)) = dispatch.zip(self.symbol(start)) {
            profile.duration_ns = dispatch.end_timestamp.checked_sub(dispatch.start_timestamp);
            profile.shape = shape(dispatch, symbol);
        }
        for &(pc, counts) in counts {
            let is_own =
                self.start_before(pc) == Some(start) && self.samples.indices.contains_key(&pc);
            let offset = if is_own {
                (pc.code_object_offset - start.code_object_offset) as i64
            } else {
                ELSEWHERE
            };
            profile.counts.entry(offset).or_default().add(counts);
        }
        profile.counted.extend((profile.total()[Count::Lanes] > 0).then_some(Count::Lanes));
        profile
    }

    fn symbol(&self, start: Pc) -> Option<&'a Symbol> {
        self.kernels.get(&start).copied().flatten()
    }

    /// The sampled instructions, or all of them if one of `whole` is the same code at the same address.
    fn listing(&self, start: Pc, whole: &[Listing]) -> Result<Listing, Error> {
        let (symbol, strings) = (self.symbol(start), &self.process.strings);
        let name = symbol.map_or("", |it| it.kernel_name.trim_end_matches(".kd"));
        let mut listing = Listing::new(Vendor::Amd, name, start.code_object_offset);
        listing.arch =
            self.agent(start).and_then(|it| Gfx::from_target_id(&it.name)).map(Arch::Gfx);
        listing.is_sampled = true;
        let sampled = self.samples.indices.range(start..);
        for (pc, &index) in sampled.take_while(|it| self.start_before(*it.0) == Some(start)) {
            let wrong = |problem| {
                Error::Json(format!("the sample at {:#x}: {problem}", pc.code_object_offset))
            };
            let text = strings
                .pc_sample_instructions
                .get(index)
                .ok_or_else(|| wrong("its instruction is not listed"))?;
            let source = strings.pc_sample_comments.get(index).map_or("", String::as_str);
            listing.push(pc.code_object_offset, text, source).map_err(wrong)?;
        }
        let is_same = |other: &&Listing| {
            let has = |row: &Row| {
                let found = other.rows.binary_search_by_key(&row.offset, |it| it.offset);
                found.is_ok_and(|at| other.rows[at].text == row.text)
            };
            symbol.is_some_and(|it| it.address() == other.address)
                && other.name == listing.name
                && listing.rows.iter().all(has)
        };
        if let Some(rows) = whole.iter().find(is_same).map(|it| it.rows.clone()) {
            (listing.rows, listing.is_sampled) = (rows, false);
        }
        Ok(listing)
    }
}

fn shape(dispatch: &Dispatch, symbol: &Symbol) -> Shape {
    let (info, sizes) = (&dispatch.dispatch_info, |it: Sizes| [it.x, it.y, it.z].map(|n| n.max(1)));
    let (block, threads) = (info.workgroup_size.map(sizes), info.grid_size.map(sizes));
    Shape {
        grid: block
            .zip(threads)
            .map(|(block, threads)| [0, 1, 2].map(|at| threads[at].div_ceil(block[at]))),
        block,
        dynamic_shared_bytes: info
            .group_segment_size
            .map(|it| it.saturating_sub(symbol.group_segment_size)),
    }
}
