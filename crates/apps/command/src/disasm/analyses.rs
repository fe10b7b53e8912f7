//! What `--live` and `--deps` add to a listing.

use isascope_analysis::{Chains, Liveness, inputs_of};
use isascope_model::{Code, Listing};
use isascope_render::Excerpt;
use isascope_render::dependencies::{self, Inputs};
use isascope_render::liveness::Ranges;

use isascope_library::Error;
use isascope_library::module::Module;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Wanted {
    /// Show beside each instruction which registers are live, read and written
    #[arg(long)]
    pub(super) live: bool,
    /// Show what each wait waits for, and where each register that is read was written
    #[arg(long)]
    pub(super) deps: bool,
}

pub(super) struct Analysed {
    code: Code,
    pub(super) liveness: Liveness,
    shows_ranges: bool,
    inputs: Option<Inputs>,
}

impl Wanted {
    pub(super) fn is_any(self) -> bool {
        self.live || self.deps
    }

    pub(super) fn analyse(
        self,
        module: &Module,
        index: usize,
        listing: Listing,
    ) -> Result<Analysed, Error> {
        let mut code = module.code(index, listing)?;
        let liveness = module.liveness(index, &code)?;
        let inputs = self.deps.then(|| {
            let mut chains = Chains::new(&liveness);
            let inputs = Vec::from_iter((0..code.len()).map(|index| inputs_of(&mut chains, index)));
            let waits = module.waits(&code, &liveness);
            let notes =
                [code.listing.notes(), &dependencies::notes(&code, &inputs, &waits)].concat();
            code.listing.annotate(code.listing.labels().to_vec(), notes);
            Inputs::new(&code, &inputs)
        });
        Ok(Analysed { code, liveness, shows_ranges: self.live, inputs })
    }
}

impl Analysed {
    pub(super) fn excerpt(&self) -> Excerpt<'_> {
        let ranges =
            self.shows_ranges.then_some(Ranges { code: &self.code, liveness: &self.liveness });
        Excerpt { ranges, inputs: self.inputs.as_ref(), ..Excerpt::whole(&self.code.listing) }
    }
}
