use isascope_model::Idioms;

use crate::tests::{context, kernel};

#[test]
fn opposite_guards_exclude_each_other_until_the_predicate_or_the_path_changes() {
    for (text, has_hazard) in [
        ("@P0 load R1 =; op; @!P0 store R1; op", false),
        ("@P0 load R1 =; @P1 jump 3; op; @!P0 store R1", false),
        ("@P0 load R1 =; op; @P0 store R1; op", true),
        ("@P0 load R1 =; op; @!P1 store R1; op", true),
        ("@P0 load R1 =; op P0 =; @!P0 store R1; op", true),
        ("@P0 load R1 =; op; @!P0 store R1; op P0 =; @P1 jump 2", true),
    ] {
        let kernel = kernel();
        let context = context(&kernel, text, Idioms::default());
        assert_eq!(!context.waits().hazards.is_empty(), has_hazard, "{text}");
    }
}
