//! Triton's variants in a cache that is written here, in Inductor's layout.

use crate::support::{Run, Scratch, assert_contains, bytes, isascope, sample};

const ALIGNED: &str = " {tt.divisibility = 16 : i32}";

/// `second` declares the parameter after the pointer.
fn write_variant(cache: &Scratch, folder: &str, attributes: &str, second: &str) {
    let source = format!(
        "tt.func public @mark(%out: !tt.ptr<i32>{attributes} loc(#loc), %{second}: i32 loc(#loc)) {{\n\
         %0 = tt.dot %a, %b, %c : tensor<64x16xf16> * tensor<16x32xf16> -> tensor<64x32xf32>\n}}"
    );
    let metadata = r#"{"target": {"warp_size": 32}, "num_warps": 8, "num_stages": 2, "shared": 0}"#;
    let ptx = ".version 8.0\n.target sm_90a\n.address_size 64\n.visible .entry mark() { ret; }\n";
    let path = |extension| format!("triton/0/{folder}/mark.{extension}");
    cache.write(&path("cubin"), bytes("mark-13.5-sm_90a.cubin"));
    for (extension, text) in [("source", &*source), ("json", metadata), ("ptx", ptx)] {
        cache.write(&path(extension), text);
    }
}

/// B knows more of the pointer than A. C is as B, but another of its arguments equals 1.
fn cache() -> Scratch {
    let cache = Scratch::new();
    write_variant(&cache, "A", "", "rows");
    write_variant(&cache, "B", ALIGNED, "rows");
    write_variant(&cache, "C", ALIGNED, "columns");
    cache
}

fn run(cache: &Scratch, arguments: &str) -> Run {
    isascope(arguments).within(cache.root())
}

fn launches(cache: &Scratch, path: &str, field: &str) -> Vec<String> {
    let kernels = run(cache, "ls").arg(path).kernels();
    kernels.iter().map(|it| it["launch"][field].to_string().replace('"', "")).collect()
}

#[test]
fn each_variant_has_one_row_with_its_tile() {
    let cache = cache();
    assert_eq!(run(&cache, "ls .").fields("kind"), ["cubin"; 3]);
    assert_eq!(run(&cache, "ls . --kind ptx").fields("kind"), ["ptx"; 3]);
    assert_eq!(run(&cache, "ls triton/0/A/mark.ptx").fields("kind"), ["ptx"]);
    assert_eq!(launches(&cache, ".", "tile"), ["[64,32,16]"; 3]);
    assert_eq!(launches(&cache, ".", "aligned"), ["[]", "[out]", "[out]"]);
    assert_contains(
        &run(&cache, "ls .").stdout(),
        &["TILE  WARPS  STAGES", "64x32x16      8       2"],
    );
    let csv = run(&cache, "ls . --format csv").stdout();
    assert_contains(&csv, &[",tile_m,tile_n,tile_k,warps,stages,winner", ",64,32,16,8,2,"]);
}

#[test]
fn a_key_chooses_its_variant_in_every_command() {
    let cache = cache();
    let keys = launches(&cache, ".", "variant");
    for (key, folder) in keys.iter().zip(["A", "B", "C"]) {
        assert_contains(&run(&cache, "ls .").stdout(), &[key]);
        for command in
            ["ls", "disasm --kind cubin", "live", "explain", "check --no-spills", "diff ."]
        {
            let origins = run(&cache, &format!("{command} . -k {key}")).fields("origin");
            assert_eq!(origins, [format!("./triton/0/{folder}/mark.cubin")], "{command}");
        }
        let sizes = run(&cache, &format!("size . --by kernel -k {key}")).stdout();
        assert!(keys.iter().all(|it| sizes.contains(it) == (it == key)), "{sizes}");
    }
    let (configuration, digest) = (keys[0].split_once('.').unwrap().0, &keys[0][6..14]);
    assert_eq!(run(&cache, "ls . -k").arg(configuration).kernels().len(), 3);
    assert_eq!(run(&cache, "ls . -k").arg(format!("mark {}", keys[1])).kernels().len(), 1);
    for part in ["w8", digest, &format!("other {}", keys[1])] {
        assert_contains(&run(&cache, "ls . -k").arg(part).error(), &["no kernel matches"]);
    }
}

#[test]
fn inductors_choice_is_marked() {
    let cache = cache();
    cache.write("xy/old.best_config", r#"{"XBLOCK": 128, "triton_cache_hash": null}"#);
    cache.write("xy/cut.best_config", r#"{"triton_cache_hash": "A"#);
    cache.write("xy/path.best_config", r#"{"triton_cache_hash": "../0/A"}"#);
    assert_eq!(launches(&cache, ".", "winner"), ["null"; 3]);
    assert!(!run(&cache, "ls .").stdout().contains("WINNER"));

    cache.write(
        "ab/key.best_config",
        r#"{"XBLOCK": 256, "num_warps": 8, "triton_cache_hash": "B"}"#,
    );
    for (extension, content) in
        [("cubin", bytes("mark-13.5-sm_80.cubin")), ("json", br#"{"num_warps": 4}"#.into())]
    {
        cache.write(&format!("triton/0/D/untuned.{extension}"), content);
    }
    for path in [".", "triton/0"] {
        assert_eq!(launches(&cache, path, "winner"), ["false", "true", "false", "null"]);
    }
    let text = run(&cache, "ls . --long").stdout();
    let marked = Vec::from_iter(text.lines().filter(|line| line.contains(" yes ")));
    assert!(matches!(marked[..], [line] if line.contains("B/mark.cubin")), "{text}");
}

/// The key is what the release before specialisations had for all three variants.
#[test]
fn a_baseline_without_specialisations_still_guards_its_kernels() {
    let cache = cache();
    let baseline = |registers: u32| {
        let line = format!(
            r#"{{"name":"mark","arch":"sm_90a","variant":"w8-s2-fa6f33ce","spills":false,"spill_bytes":0,"waves":null,"stack_bytes":0,"registers":{registers},"shared_bytes":null,"code_bytes":null}}"#
        );
        cache.write("old.json", format!(r#"{{"isascope_baseline":1,"kernels":[{line}]}}"#));
    };
    let key = &launches(&cache, ".", "variant")[1];
    for (registers, filter, status, words) in [
        (255, "", 0, "Passed: 3 kernels"),
        (1, "", 1, "3 failed"),
        (1, &*format!("-k {key}"), 1, "1 failed"),
        (255, &*format!("-k {key} --save-baseline old.json"), 0, "Saved 1 kernel"),
    ] {
        baseline(registers);
        let outcome = run(&cache, &format!("check triton --baseline old.json {filter}")).finish();
        assert_eq!(outcome.status, status, "{}", outcome.stdout);
        assert_contains(&outcome.stdout, &[words]);
    }
    run(&cache, "check triton --baseline old.json").stdout();
}

#[test]
fn a_variant_that_loses_its_alignment_keeps_its_partner() {
    let [old, new] = [ALIGNED, ""].map(|attributes| {
        let cache = Scratch::new();
        write_variant(&cache, "A", attributes, "rows");
        cache
    });
    run(&old, "check triton --save-baseline b.json").stdout();
    let check = || run(&new, "check triton --baseline").arg(old.path("b.json")).finish();
    assert_eq!(check().status, 0);
    assert_eq!(run(&old, "diff .").arg(new.root()).fields("paired_by"), ["other-variant"]);
    // Once it has a partner of its own, another specialisation is a new kernel.
    write_variant(&new, "B", ALIGNED, "rows");
    assert_contains(&check().stdout, &["is not in the baseline"]);
}

#[test]
fn a_variant_that_cannot_launch_is_ranked_last() {
    // Only the variant with eight warps refuses blocks of 128 threads, and it has the lowest bound.
    let ids = |flags: &str| {
        isascope(&format!("ls --sort bound {flags}")).arg(sample("triton/cache")).fields("id")
    };
    assert_contains(&ids("")[0], &["/w8-"]);
    assert_contains(&ids("--threads 128")[4], &["/w8-"]);
}
