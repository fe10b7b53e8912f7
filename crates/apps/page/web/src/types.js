// The documents that `crates/apps/render/src/page` and its kin write, and what a screen is.

/**
 * @typedef {{ kind: "kernels", held: string[] | null } | { kind: "live" } | Comparison | Passes} Index
 */

/**
 * @template Item
 * @typedef {{ items: Item[], isDone: boolean, errors: string[] }} Part
 */

/**
 * @typedef {object} KernelRow
 * @property {string} key
 * @property {string} name
 * @property {string} family
 * @property {string} target
 * @property {string} file
 * @property {boolean} isFunction
 * @property {number | null} registers
 * @property {boolean | null} spills
 * @property {number | null} spillBytes
 * @property {number | null} stack
 * @property {number | null} shared
 * @property {number | null} bytes
 * @property {[waves: number, most: number, isAssumed: boolean] | null} occupancy
 * @property {FindingsRow} [findings] Added by the page, once they are known.
 */

/**
 * @typedef {object} FindingsRow
 * @property {number[] | null} counts By severity, the highest first.
 * @property {string | null} first The weightiest, or why there are no counts.
 */

/**
 * A row is an instruction. Records are by row.
 * @typedef {object} Kernel
 * @property {(number | null)[]} lines
 * @property {(number | null)[]} offsets
 * @property {string[]} texts
 * @property {Record<number, string>} labels
 * @property {Record<number, [kind: string, text: string][]>} notes
 * @property {(number | null)[]} controls
 * @property {number[]} operations Indexes into the glossary.
 * @property {[opcode: string, kind: string, meaning: string | null][]} glossary
 * @property {Record<number, number[]>} targets
 * @property {number[]} depths
 * @property {Record<number, [words: string, rows: number[]][]>} waits
 * @property {RegisterFile[]} files
 * @property {About | null} about A `.live` file has none.
 * @property {DefUse} defUse
 * @property {Sources} sources
 * @property {{ numbers: number[], texts: string[], rows: (number | null)[] } | null} ptx
 */

/**
 * @typedef {object} Series
 * @property {number[]} counts One for each row.
 * @property {number} peak
 * @property {number | null} peakRow The first row at the peak, unless that is 0.
 */

/**
 * @typedef {object} RegisterFile
 * @property {string} name
 * @property {Series} live
 * @property {Series | null} allocated
 * @property {Series | null} extent The highest allocated register's number, plus one.
 * @property {[registers: number, waves: number][]} steps
 * @property {number | null} owned
 * @property {string[]} registers
 * @property {number[]} ranges A register, a first row and an end for each.
 */

/**
 * @typedef {object} About
 * @property {string} name
 * @property {string} signature
 * @property {string} target
 * @property {string} instructionSet
 * @property {string} file
 * @property {string[]} facts
 * @property {string | null} occupancy
 * @property {string | null} uncertainty
 * @property {Finding[] | null} findings
 * @property {[row: number, sentences: string[]] | null} innerLoop
 * @property {[string, number][]} classes
 * @property {[string, number][]} opcodes
 */

/**
 * @typedef {{ what: string, at: string, text: string | null, rows: number[] }} Evidence
 * @typedef {object} Finding
 * @property {string} severity
 * @property {string} kind
 * @property {string} title
 * @property {string} advice
 * @property {{ sentences: string[], places: Evidence[], more: number }[]} parts
 */

/**
 * Registers are numbered through all files here, and a run of them is a first one and a count.
 * @typedef {object} DefUse
 * @property {string[]} names
 * @property {number[][]} writes For each row, its runs.
 * @property {number[][]} operands For each row, the wide runs that it reads.
 * @property {number[][][]} reads For each row and run: the run, then the rows that can write it.
 */

/**
 * @typedef {[file: number, number: number]} SourceLine
 * @typedef {object} Sources
 * @property {{ name: string, numbers: number[], texts: string[] | null, withheld: boolean }[]} files
 * @property {(number | null)[]} rows Indexes into the frames.
 * @property {{ own: SourceLine, chain: SourceLine[] }[]} frames
 */

/**
 * @typedef {{ path: string, fill: string | null, stroke: string | null, width: number, dash: number[] | null }} Shape
 * @typedef {{ text: string, x: number, y: number, size: number, width: number, family: string, anchor: string, colour: string | null }} Label
 * @typedef {{ width: number, height: number, groups: { name: string, shapes: Shape[], texts: Label[] }[] }} Drawing
 */

/**
 * @typedef {object} Region
 * @property {string} title
 * @property {Drawing | null} picture
 * @property {string | null} error
 * @property {Record<string, { spans: [number, number][], heat: number, region: string | null }>} nodes
 */

/**
 * @typedef {object} PairRow
 * @property {string} key
 * @property {string} name
 * @property {string} target
 * @property {string} status
 * @property {[text: string, verdict: string][]} cells
 * @property {string} mix
 * @property {boolean} hasCode
 * @property {boolean} isHeld
 */

/**
 * @typedef {{ kind: "compare", totals: string, headings: string[], rows: PairRow[], errors: string[], note: string | null }} Comparison
 * @typedef {{ places: (string | null)[], texts: (string | null)[] }} Side
 */

/**
 * @typedef {object} Pair
 * @property {string} name
 * @property {string} target
 * @property {string} status
 * @property {string[]} facts
 * @property {number} unknown
 * @property {[string, number][]} opcodes
 * @property {Side} old
 * @property {Side} new
 * @property {string[]} changes
 * @property {(string | null)[]} remarks
 * @property {(string | null)[]} lines
 * @property {boolean} showsScheduling
 * @property {{ what: string, count: number, row: number, at: string | null, text: string | null }[]} groups
 * @property {number} moreGroups
 */

/**
 * @typedef {{ title: string, nodes: number, edges: number, changes: number[] }} Pass
 * @typedef {{ kind: "graphs", passes: Pass[] }} Passes
 * @typedef {{ picture: Drawing, nodes: [name: string, change: string | null][], warnings: string[] }} PassGraph
 */

/** @typedef {[keys: string[], meaning: string, action: (key: string) => void]} Binding */

/**
 * @typedef {object} Search
 * @property {string} hint
 * @property {(text: string) => void} find
 * @property {(step: number) => void} step To the next match, or the one before.
 */

/**
 * What fills the page below its header.
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {string} [crumb] What the heading says after the page's title.
 * @property {Search} [search]
 * @property {Binding[]} [keys]
 * @property {[gesture: string, meaning: string][]} [gestures]
 * @property {(place: URLSearchParams) => void} [follow] Shows what the address asks for.
 */

export {};
