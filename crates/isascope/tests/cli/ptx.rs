//! What `disasm` prints of PTX.

use crate::support::{assert_contains, built, fixtures, isascope};

#[test]
fn a_listing_has_its_labels_and_can_be_searched_or_chosen() {
    let text = isascope("disasm -k every").arg(fixtures().join("ptx/syntax.ptx")).stdout();
    assert_contains(&text, &["sm_90a, PTX", "\nDONE:\nALSO:\n  47         exit\nEND:\n"]);
    let found = isascope("disasm --grep ^st.global").arg(built("speed.fatbin")).stdout();
    assert_contains(&found, &["PTX, 1 matching instruction", "st.global."]);
    let chosen = isascope("disasm --kind ptx").arg(built("plain.fatbin"));
    assert_eq!(chosen.fields("id"), ["ramp@sm_90/ptx"]);
}
