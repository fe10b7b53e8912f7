//! Adds up the requests of each access.

use isascope_model::Space;
use isascope_model::semantics::Form;
use isascope_model::target::MemoryRules;
use rustc_hash::FxHashMap;

use super::cost::Cost;
use super::pattern::Pattern;
use crate::lanes::{Observer, Request, Sample, Site, Taint, Values};

/// What the likeliest paths to one access have shown.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// `None` until it is reached.
    pub(super) space: Option<Space>,
    pub(super) speculations: u32,
    pub(super) sure_runs: u32,
    pub(super) taint: Taint,
    pub(super) requests: u32,
    pub(super) total: Cost,
    pub(super) worst: Option<(Cost, Request)>,
    /// That of the worst.
    pub(super) pattern: Option<Pattern>,
}

/// A request, its form unless it goes to global memory, and its bytes for each lane.
type Key = (Request, Option<Form>, u32);

pub(super) struct Tallies<'a> {
    sites: &'a [Site],
    rules: &'a MemoryRules,
    all: Vec<Tally>,
    /// With their sites and speculations.
    requests: Vec<(u32, Request, u32)>,
    /// Most requests are others shifted.
    known: FxHashMap<Key, Option<(Cost, Pattern)>>,
}

impl<'a> Tallies<'a> {
    pub(super) fn new(sites: &'a [Site], rules: &'a MemoryRules) -> Self {
        Self {
            sites,
            rules,
            all: vec![Tally::default(); sites.len()],
            requests: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    pub(super) fn finish(self) -> (Vec<Tally>, Vec<(u32, Request)>) {
        let counted =
            self.requests.into_iter().filter(|it| self.all[it.0 as usize].speculations == it.2);
        let requests = counted.map(|it| (it.0, it.1)).collect();
        (self.all, requests)
    }

    /// `None` if the GPU has no rule for it.
    fn cost(
        &mut self,
        Sample { site, space, request, .. }: Sample,
        offset: u32,
        values: &Values,
    ) -> Option<(Cost, Pattern)> {
        let (Site { form, bytes, .. }, rules, is_shared) =
            (self.sites[site], self.rules, space == Space::Shared);
        // A shift by this much only renames the banks, or the lines.
        let period = if is_shared { bytes.next_power_of_two().max(4) } else { rules.line_bytes };
        let [vector, base, scale] = request.addresses;
        let request = Request {
            addresses: [vector, base.wrapping_add(offset) & (period - 1), scale],
            ..request
        };
        *self.known.entry((request, is_shared.then_some(form), bytes)).or_insert_with(|| {
            let mut addresses = [0; 64];
            values.spell_out(request.addresses, &mut addresses);
            let cost = match is_shared {
                true => rules
                    .bank_rule(form, bytes)
                    .map(|rule| Cost::of_shared(&addresses, request.lanes, (form, bytes), rule)),
                false => Some(Cost::of_global(&addresses, request.lanes, bytes, rules.line_bytes)),
            };
            Some((cost?, Pattern::new(&addresses, request.lanes, bytes)))
        })
    }
}

impl Observer for Tallies<'_> {
    fn observe(&mut self, sample: Sample, values: &Values) -> u32 {
        let (Sample { space, speculations, request, .. }, site) = (sample, self.sites[sample.site]);
        let tally = &mut self.all[sample.site];
        if tally.space.is_none() || speculations < tally.speculations {
            *tally = Tally { space: Some(space), speculations, ..Tally::default() };
        }
        let is_same_memory = (tally.space == Some(Space::Shared)) == (space == Space::Shared);
        if speculations > tally.speculations || !is_same_memory {
            return 0;
        }
        tally.taint = tally.taint | sample.taint;
        tally.sure_runs += u32::from(sample.is_sure);
        let Some((mut cost, pattern)) = (!sample.taint.is_unknown() && site.bytes > 0)
            .then(|| self.cost(sample, site.offset, values))
            .flatten()
        else {
            return 0;
        };
        if let Some((second, _)) =
            site.second_offset.and_then(|offset| self.cost(sample, offset, values))
        {
            cost += second;
        }
        let tally = &mut self.all[sample.site];
        tally.requests += 1;
        tally.total += cost;
        if tally.worst.is_none_or(|(worst, _)| cost.is_worse_than(worst)) {
            (tally.worst, tally.pattern) = (Some((cost, request)), Some(pattern));
        }
        self.requests.push((sample.site as u32, request, speculations));
        cost.actual << 16 | cost.ideal
    }

    /// One warp is enough if it finds nothing, and two if each access costs the same in both.
    fn is_settled(&self, warps: usize, may_branch: bool) -> bool {
        let is_even = |it: &Tally| {
            let excess = |cost: Cost, of: Cost| u64::from(cost.actual) * u64::from(of.ideal);
            it.worst.is_none_or(|(worst, _)| excess(worst, it.total) == excess(it.total, worst))
        };
        let is_clear = |it: &Tally| it.total.actual == it.total.ideal || (warps > 1 && is_even(it));
        self.all.iter().all(|it| is_clear(it) && (it.space.is_some() || !may_branch))
    }

    fn is_reached(&self, site: usize) -> bool {
        let tally = &self.all[site];
        (tally.space.is_some() && tally.speculations == 0) || self.sites[site].bytes == 0
    }
}
