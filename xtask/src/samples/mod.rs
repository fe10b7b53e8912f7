//! `cargo xtask fixtures --samples`: NVIDIA's binaries in `samples/`, which the guide works through.

mod profiles;
mod triton;
mod wheels;

use anyhow::Result;

use crate::folder::{Folder, PACKED};
use crate::{tools, workspace};

const TARGETS: &str = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 \
    -gencode arch=compute_100,code=sm_100 -gencode arch=compute_120,code=sm_120";

pub fn run() -> Result<()> {
    let (cuda, root) = (tools::cuda13()?, workspace::root().join("samples"));
    let folder = |name: &str| Folder { cuda: &cuda, path: root.join(name) };
    let samples = folder("");
    for name in ["matmul", "reduce", "spill"] {
        samples.run(&format!("nvcc {TARGETS} {PACKED} -o {name}.fatbin {name}.cu"))?;
    }
    for name in ["filters", "steps", "transpose"] {
        samples.cubin_with_lines(name, &format!("{name}.cu"))?;
    }
    folder("fixed").cubin_with_lines("filters", "filters.cu")?;
    wheels::write(&folder("wheels"))?;
    triton::write(&root.join("triton"))?;
    profiles::write(&root)
}
