// A page of each kind, for the tests that hold for all.

import { editedLoops, family, manyLoops, trace } from "./kernels.js";
import { pageOf, sample, saved } from "./support.js";

const builds = [sample("spill.fatbin"), sample("matmul.fatbin"), family("family.s", 40)];
const moved = family("moved.s", 40, (at) => 200 - 4 * at);

/** Each with the selectors of what is particular to it and can be clicked. */
export const SCREENS = {
  overview: [
    saved(...builds, "--max-kernels=30"),
    ".head button",
    ".tally",
    ".tile",
    ".facts .chip",
  ],
  kernel: [
    saved(sample("filters.cubin")),
    ".evidence",
    ".register",
    ".has-code",
    ".area",
    "summary",
  ],
  flow: [`${saved(manyLoops(20))}#tab=flow`, ".node", ".folded", ".trail button", ".tools button"],
  memory: [`${saved(sample("transpose.cubin"), "-k", "tiled")}#tab=memory`, ".evidence"],
  profile: [saved(trace("walked.csv", 800)), ".evidence", ".has-code"],
  comparison: [pageOf("diff", builds[2], moved), ".head button"],
  pair: [pageOf("diff", manyLoops(20), editedLoops(20)), ".fold", ".evidence", ".facts button"],
  passes: [saved(sample("passes.log")), ".pass", ".node", ".tools button"],
  recorded: [saved(sample("gemm.s.live")), ".legend", ".area", ".peak"],
};
