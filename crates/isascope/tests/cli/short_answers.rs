//! What `diff` and `check` say first of many kernels, and how `diff` pairs single ones.

use crate::build::wheel;
use crate::support::{Run, Scratch, assert_contains, isascope};

/// AMD assembly with a kernel for each name, of which the descriptor claims so many VGPRs.
fn assembly(gpu: &str, body: &str, kernels: &[(String, u32)]) -> String {
    let kernel = |(name, vgprs): &(String, u32)| {
        format!(
            ".text\n{name}:\n{body}\ns_endpgm\n.rodata\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr {vgprs}\n\
             .amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n"
        )
    };
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\"\n{}",
        String::from_iter(kernels.iter().map(kernel))
    )
}

/// `name<0>`, `name<1>` and so on.
fn instances(name: &str, vgprs: &[u32]) -> Vec<(String, u32)> {
    let mangled = |at| format!("_Z{}{name}ILi{at}EEvv", name.len());
    vgprs.iter().enumerate().map(|(at, &count)| (mangled(at), count)).collect()
}

fn run(scratch: &Scratch, arguments: &str) -> Run {
    isascope(arguments).within(scratch.root())
}

/// A SIMD of gfx906 has 256 VGPRs for each lane, so 64 give 4 waves, 128 give 2, and 32 give 8.
#[test]
fn a_diff_of_many_kernels_is_rolled_up_by_template() {
    let scratch = Scratch::new();
    let old = [instances("scan", &[64; 3]), instances("gemm", &[64; 30])].concat();
    let gemm = [&[128; 20][..], &[32; 8], &[64; 3]].concat();
    let new = [instances("scan", &[32, 64, 64]), instances("gemm", &gemm)].concat();
    scratch.write("old.s", assembly("gfx906", "", &old));
    scratch.write("new.s", assembly("gfx906", "", &new));
    let diff = |flags: &str| run(&scratch, &format!("diff old.s new.s {flags}")).stdout();
    let expected = "  20 lose occupancy, 9 gain\n  20 use more registers, 9 fewer\n\n\
                    gemm<…>  28 changed, 1 added\n  20 lose occupancy, 8 gain; 20 use more registers, 8 fewer\n\
                    scan<…>  1 changed\n  1 gains occupancy; 1 uses fewer registers\n";
    assert_contains(&diff(""), &[expected, "-k NAME or --long"]);
    let markdown = diff("--format markdown");
    assert_contains(
        &markdown,
        &["\n- 20 lose occupancy, 9 gain\n", "| `scan<…>` | 1 changed | 1 gains occupancy;"],
    );
    assert!(!diff("").contains("gemm<0>") && !markdown.contains("gemm<0>"));
    for flags in ["--long", "-k gemm", "--format unified"] {
        assert_contains(&diff(flags), &["20 lose occupancy", "64 → 128", "gemm<0>"]);
    }
    assert!(!diff("-k scan").contains("scan<…>"));
}

#[test]
fn the_only_kernels_of_two_files_are_paired() {
    let scratch = Scratch::new();
    let named = |names: &[&str]| Vec::from_iter(names.iter().map(|&it| (it.to_owned(), 8)));
    let other = "v_mov_b32 v0, 0\nv_add_f32 v1, v0, v0\nv_mul_f32 v2, v1, v0";
    scratch.write("a.s", assembly("gfx906", "", &named(&["naive"])));
    scratch.write("b.s", assembly("gfx906", other, &named(&["tiled"])));
    scratch.write("far.s", assembly("gfx908", other, &named(&["tiled"])));
    scratch.write("two.s", assembly("gfx906", other, &named(&["tiled", "spare"])));
    assert_eq!(
        run(&scratch, "diff a.s b.s").fields("name status paired_by"),
        ["tiled changed only-kernel"]
    );
    assert_contains(
        &run(&scratch, "diff a.s b.s").stdout(),
        &["tiled (was naive)", "the only kernel of each build"],
    );
    for (new, count) in [("far.s", 2), ("two.s", 3), ("two.s -k naive -k tiled", 2)] {
        assert_eq!(
            run(&scratch, &format!("diff a.s {new}")).fields("paired_by"),
            vec!["null"; count],
            "{new}"
        );
    }
}

/// PTX runs on its own GPU and on every later one.
#[test]
fn many_libraries_give_a_grid() {
    let ptx = |target: &str, name: &str, count: usize| {
        let kernels = (0..count).map(|at| format!(".visible .entry {name}{at}() {{ ret; }}\n"));
        format!(".version 8.0\n.target {target}\n.address_size 64\n{}", String::from_iter(kernels))
    };
    let (scratch, early, late) =
        (Scratch::new(), ptx("sm_75", "early", 31), ptx("sm_90", "late", 2));
    scratch.write("p.whl", wheel(&[("p/a.ptx", early.as_bytes()), ("p/b.ptx", late.as_bytes())]));
    let check = |flags: &str| {
        let outcome = run(&scratch, &format!("check p.whl --runs-on sm_80,sm_90 {flags}")).finish();
        assert_eq!(outcome.status, 1, "{}", outcome.stderr);
        outcome.stdout
    };
    let grid = "sm_80   sm_90   LIBRARY\n2 none  2 jit   p/b.ptx\n31 jit  31 jit  p/a.ptx\n";
    assert_contains(
        &check(""),
        &[grid, "sm_80: 31 kernels compiled from PTX", "needs a driver", "2 failed"],
    );
    assert_contains(&check("--format markdown"), &["| `p/b.ptx` | **2 none** | 2 jit |"]);
    assert!(!check("").contains("late0") && !check("--format markdown").contains("late0"));
    for flags in ["--long", "-k l"] {
        let text = check(flags);
        assert!(text.contains("late0") && !text.contains("LIBRARY"), "{text}");
    }
}

#[test]
fn many_findings_are_rolled_up_by_template() {
    let scratch = Scratch::new();
    let unawaited = "global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1";
    scratch.write("wrong.s", assembly("gfx906", unawaited, &instances("wrong", &[32; 20])));
    scratch.write("right.s", assembly("gfx906", "s_nop 0", &instances("right", &[32; 10])));
    let text = run(&scratch, "explain .").stdout();
    assert!(
        text.starts_with("30 kernels of 2 templates: 20 with findings\n  20 missing-wait\n"),
        "{text}"
    );
    assert!(text.contains("wrong<…>  20 kernels") && text.lines().count() < 12, "{text}");
    for flags in ["--long", "-k wrong"] {
        assert_eq!(
            run(&scratch, &format!("explain . {flags}"))
                .finish()
                .stdout
                .matches("[error, missing-wait]")
                .count(),
            20
        );
    }
}
