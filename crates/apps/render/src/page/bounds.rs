//! What bounds each loop, and the roles of specialised warps, with rows that lead to their code.

use isascope_analysis::cycles::Region;
use isascope_results::cycles::roles::barriers_in_words;
use isascope_results::cycles::words::{self, number, percent};
use isascope_results::cycles::{Bounds, Role};
use isascope_results::words::counted;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cycles::parts;

const MAX_LOOPS: usize = 100;
const MAX_LINKS: usize = 4;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct LoopBounds {
    summary: String,
    roles: Vec<RoleCard>,
    /// The hot one first.
    loops: Vec<LoopCard>,
    more_loops: usize,
    /// With a profile: each pipe, and its load by the rates and by its counter.
    pipes: Vec<[String; 3]>,
    disclaimer: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct RoleCard {
    title: String,
    facts: Vec<String>,
    /// The first and the last row of its main loop, and what bounds that.
    main: Option<([usize; 2], String)>,
}

#[derive(Serialize, JsonSchema)]
struct LoopCard {
    title: &'static str,
    facts: String,
    bound: String,
    /// Its first row, and that of the branch that repeats it.
    ends: [usize; 2],
    /// Each name, its cycles, their share of the bound, and what it is.
    units: Vec<(&'static str, String, f64, String)>,
    work: Vec<String>,
    chain: Option<(String, Vec<usize>)>,
    assumes: Vec<String>,
}

impl LoopBounds {
    pub(super) fn new(bounds: Bounds<'_>) -> Self {
        let hot = Some(bounds.cycles.hot_region()).filter(|it| it.cycles() > 0.0);
        let others = parts::other_loops(bounds, false);
        let pipes = bounds.measured_pipes().into_iter().map(|(name, it)| {
            [name.to_owned(), percent(it.predicted / 100.0), percent(it.measured / 100.0)]
        });
        Self {
            summary: words::summary(bounds),
            roles: bounds.roles().iter().map(|it| role_card(bounds, it)).collect(),
            more_loops: others.len().saturating_sub(MAX_LOOPS),
            loops: Vec::from_iter(
                hot.into_iter()
                    .chain(others.into_iter().take(MAX_LOOPS))
                    .map(|it| loop_card(bounds, it)),
            ),
            pipes: pipes.collect(),
            disclaimer: parts::DISCLAIMER,
        }
    }
}

fn role_card(bounds: Bounds<'_>, role: &Role) -> RoleCard {
    let registers = [
        role.budget.map(|it| format!("a budget of {it} registers")),
        role.peak.map(|it| format!("{it} live at most")),
        Some(counted(role.spills, "spill instruction")),
    ];
    let barriers = [("signals", &role.signals), ("awaits", &role.awaits)]
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(verb, all)| format!("{verb} {}", barriers_in_words(all)));
    let main = role.main_loop.map(|it| &bounds.cycles.loops[it]);
    RoleCard {
        title: format!("Warps {}: {}", role.warps_in_words(), parts::does(role)),
        facts: [registers.into_iter().flatten().join(", ")].into_iter().chain(barriers).collect(),
        main: main.map(|it| (it.ends.map(|it| it.as_usize()), brief(it))),
    }
}

fn loop_card(bounds: Bounds<'_>, region: &Region) -> LoopCard {
    let units = parts::units(bounds, region, false).into_iter();
    let links = region.chain.iter().flat_map(|it| &it.links).map(|it| it.0.as_usize());
    LoopCard {
        title: parts::title(bounds, region),
        facts: parts::facts(bounds, region),
        bound: brief(region),
        ends: region.ends.map(|it| it.as_usize()),
        units: units.map(|it| (it.name, number(it.cycles), it.share, it.meaning)).collect(),
        work: words::work(bounds, region).into_iter().chain(parts::measured(region)).collect(),
        chain: parts::chain(bounds, region, MAX_LINKS).map(|it| (it, links.collect())),
        assumes: words::assumptions(bounds, region),
    }
}

/// Such as `64 cycles, by tensor`.
fn brief(region: &Region) -> String {
    format!("{} cycles, by {}", number(region.cycles()), region.load.bound().0.name())
}
