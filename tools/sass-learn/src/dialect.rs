//! Habits of the oracle that hold for all opcodes of an architecture, and that random words are too
//! unlikely to show.

use isascope_sass_decode::word::MONITOR;

use crate::nvdisasm::NOP;
use crate::oracle::Oracle;

/// `FADD R4, R4, +SNAN`.
const SIGNALLING_NAN: u128 = 0x000f_e400_0000_0000_7f80_0040_0404_7421;
const MONITORED_NOP: u128 = NOP | 1 << MONITOR.low;

pub struct Dialect {
    /// Version 12 prints every NaN of 16 or 32 bits as a quiet one.
    quiets_nans: bool,
    /// From sm_86, the monitor bits count as scheduling something.
    has_monitor: bool,
}

impl Dialect {
    pub async fn probe(oracle: &Oracle) -> Dialect {
        oracle.ask([SIGNALLING_NAN, MONITORED_NOP]).await;
        let prints =
            |word, text| oracle.legal(word).is_some_and(|answer| answer.line.contains(text));
        Dialect {
            quiets_nans: prints(SIGNALLING_NAN, "QNAN"),
            has_monitor: prints(MONITORED_NOP, " ;"),
        }
    }

    /// Rewrites forms that were learned without regard to these habits.
    pub fn adapt(&self, forms: &str) -> String {
        let mut forms = forms.to_owned();
        if self.quiets_nans {
            forms = forms.replace("=f16@", "=quiet-f16@").replace("=f32@", "=quiet-f32@");
        }
        if self.has_monitor {
            let ignores = format!("  ignores {MONITOR}=0");
            forms = forms.replace(&format!("{ignores}\n"), "").replace(&ignores, "  ignores");
        }
        forms
    }
}
