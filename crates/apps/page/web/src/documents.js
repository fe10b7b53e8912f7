// The documents that the page reads. Generated from their Rust types; do not edit.
// BLESS=1 cargo test --package isascope --test schema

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
 * @property {Card[] | null} findings `None` if they cannot be told.
 * @property {Card[]} minorFindings
 * @property {string[]} notChecked
 * @property {[number, string[]] | null} innerLoop For code that has no bounds.
 * @property {[string, number][]} classes
 * @property {[string, number][]} opcodes
 */

/**
 * @typedef {object} AccessKind What the accesses of one line that are alike have in common.
 * @property {string} opcode
 * @property {string | null} line
 * @property {string} cost
 * @property {boolean} isFinding
 * @property {string} pattern
 * @property {string[]} basis What its cost rests on.
 */

/**
 * @typedef {object} Accesses
 * @property {string[]} notes What all costs rest on, and what has none.
 * @property {AccessKind[]} kinds
 * @property {[number, number, number | null][]} all Each access: its row, its kind, and its picture if it has a cost.
 * @property {LanePicture[]} pictures
 */

/**
 * @typedef {object} AnyPart The next rows of the overview.
 * @property {unknown[]} items
 * @property {boolean} isDone
 */

/**
 * @typedef {object} Argument Sentences, and the places that bear them out.
 * @property {string[]} sentences
 * @property {Evidence[]} places
 * @property {number} more The places that are left out.
 */

/**
 * @typedef {object} Card
 * @property {string} severity
 * @property {string} kind
 * @property {string | null} cost Its share of a profile, or of the bound.
 * @property {string} title
 * @property {string} advice
 * @property {Argument[]} parts
 */

/**
 * @typedef {object} ChangeGroup
 * @property {string} what
 * @property {number} count
 * @property {number} row
 * @property {string | null} at
 * @property {string | null} text
 */

/**
 * @typedef {object} Column A number for each instruction of a kernel, without its padding.
 * @property {string} name The name that scripts use, such as `live_R`.
 * @property {string} heading The heading in the listing, such as `R`.
 * @property {string} meaning What it counts, in words.
 * @property {string} basis `static` if it is read from the code, `measured`, or `estimated` from measurements.
 * @property {(number | null)[]} values A value for each instruction.
 */

/**
 * @typedef {object} Comparison The overview of two builds.
 * @property {string} totals
 * @property {string[]} headings
 * @property {PairRow[]} rows
 * @property {MovedTime[]} times
 * @property {[string, string]} inputs The names of the two builds.
 * @property {Problems} problems
 * @property {string | null} note
 */

/**
 * @typedef {object} DefUse Registers are numbered through all the files here, and a run of them is a first one and a count.
 * @property {string[]} names Of each register.
 * @property {number[][]} writers Lists of the rows that can have written a register. -1 stands for the start, and -2 for more rows.
 * @property {[number, number, number][][]} reads For each row and each run that it reads: the run, and an index into `writers`.
 * @property {[number, number, number][][]} holds In the same form, the runs whose writers before a row are not those last given for them.
 * @property {Span[][]} spans For each row: its opcode, its operands, and last its guard.
 */

/**
 * @typedef {object} Drawing A drawn graph.
 * @property {number} width
 * @property {number} height
 * @property {Group[]} groups A node, an edge or a frame each. The first has what belongs to none.
 */

/**
 * @typedef {object} Evidence
 * @property {string} what
 * @property {string} at Its source line or else its first instruction, and the text of that line.
 * @property {string | null} text
 * @property {number[]} rows
 */

/** @typedef {[number, number]} FileLine A file's index and a line's number. */

/**
 * @typedef {object} FindingsRow What its code tells.
 * @property {[number, number, number, number] | null} counts The findings of each severity, the highest first. `None` if its code was not understood.
 * @property {string | null} first The weightiest of them, or why there are none to tell.
 * @property {HotLoop | null} hot
 */

/**
 * @typedef {object} Frame
 * @property {FileLine} own The one that the kernel's author wrote.
 * @property {FileLine[]} chain The innermost, then each call that it was inlined at.
 */

/**
 * @typedef {object} Group
 * @property {string} name
 * @property {Shape[]} shapes
 * @property {Label[]} texts
 */

/**
 * @typedef {object} HotLoop What its hot loop does, and what that costs.
 * @property {string} bound
 * @property {string} cycles Such as `549/MFLOP`.
 * @property {[boolean, string | null, number, boolean, number, number]} rank
 * @property {string | null} matrix
 * @property {string | null} loads
 * @property {boolean} isAwaited
 * @property {number | null} conflictWays
 */

/** @typedef {{ kind: "kernels", held: string[] | null, inputs: string[] } | { kind: "live" } | (Comparison & { kind: "compare" }) | (Passes & { kind: "graphs" })} Index What the page is about. */

/**
 * @typedef {object} Kernel Maps are by row.
 * @property {(number | null)[]} lines
 * @property {(number | null)[]} offsets
 * @property {string[]} texts
 * @property {Record<number, string>} labels
 * @property {Record<number, [string, string][]>} notes Each with its kind.
 * @property {(number | null)[]} controls The wait mask, the two scoreboards with 7 for none, the yield flag and the stall count, from bit 0.
 * @property {number[]} operations An index into `glossary`.
 * @property {[string, string, string | null][]} glossary The name, the class and what it does.
 * @property {Record<number, number[]>} targets The rows that a row names.
 * @property {number[]} depths Of the loops around each row.
 * @property {Record<number, [string, number[]][]>} waits What a row waits for, in words and as rows.
 * @property {Column[]} columns The values to show beside each row.
 * @property {Registers[]} files
 * @property {About | null} about `None` for a `.live` file, which has no more than the above.
 * @property {DefUse} defUse
 * @property {Sources} sources
 * @property {Ptx | null} ptx
 * @property {Measurements | null} profile
 * @property {Accesses | null} accesses
 * @property {LoopBounds | null} bounds
 */

/**
 * @typedef {object} KernelRow What its headers tell, as `ls` gives it.
 * @property {string} key See [`key`].
 * @property {string} name
 * @property {string} family
 * @property {string} target
 * @property {string} file
 * @property {Selector} selector
 * @property {boolean} isFunction
 * @property {number | null} registers
 * @property {[number, string] | null} spills Their bytes, at least 1 if there are any, and those in words.
 * @property {number | null} stack
 * @property {number | null} shared
 * @property {number | null} bytes
 * @property {[number, number, boolean] | null} occupancy Waves, the most that there can be, and whether anything is assumed.
 * @property {number | null} launches Its launches in a profile, and their nanoseconds with those in words.
 * @property {[number, string] | null} time
 * @property {Variant | null} variant
 */

/**
 * @typedef {object} Label
 * @property {string} text
 * @property {number} x
 * @property {number} y
 * @property {number} size
 * @property {number} width As it was laid out. The reader's font can be another.
 * @property {string} family
 * @property {string} anchor
 * @property {string | null} colour
 */

/**
 * @typedef {object} LanePicture The dearest request of an access.
 * @property {string} unit `bank`, `sector` or `cache line`. Of the last two, only those that it touches are columns.
 * @property {number} columns
 * @property {number} columnBytes
 * @property {number} laneBytes
 * @property {[number, number, boolean][][]} groups The lanes that are served together: each one's number, its first byte from the left edge, and whether it is at fault.
 */

/**
 * @typedef {object} Lead An amount and a sentence that lead to some rows.
 * @property {string} amount
 * @property {boolean} isEstimate
 * @property {string} sentence
 * @property {string} quote
 * @property {number[]} rows
 * @property {number | null} waiter The row that waits for those the most.
 */

/**
 * @typedef {object} LoopBounds
 * @property {string} summary
 * @property {RoleCard[]} roles
 * @property {LoopCard[]} loops The hot one first.
 * @property {number} moreLoops
 * @property {[string, string, string][]} pipes With a profile: each pipe, and its load by the rates and by its counter.
 * @property {string} disclaimer
 */

/**
 * @typedef {object} LoopCard
 * @property {string} title
 * @property {string} facts
 * @property {string} bound
 * @property {[number, number]} ends Its first row, and that of the branch that repeats it.
 * @property {[string, string, number, string][]} units Each name, its cycles, their share of the bound, and what it is.
 * @property {string[]} work
 * @property {[string, number[]] | null} chain
 * @property {string[]} assumes
 */

/**
 * @typedef {object} Measurements
 * @property {string} unit `samples` or `cycles`.
 * @property {number} total
 * @property {number[]} samples For each row, those that were taken at it, and those that are charged to it.
 * @property {number[]} caused
 * @property {Record<number, [string, number[]][]>} stalls A row's stalls, the heaviest first: in words, and the other rows that they are charged to.
 * @property {string} launch
 * @property {string | null} limiter
 * @property {[string, string][]} facts
 * @property {Lead[]} causes
 * @property {Lead[]} loops
 * @property {Lead[]} excess
 * @property {string[]} notes
 * @property {string | null} collect
 */

/**
 * @typedef {object} MovedTime Where the time of a kernel moved between two profiles.
 * @property {string} name
 * @property {string} headline
 * @property {string[][]} rows
 * @property {string[]} notes
 */

/** @typedef {[number, string][]} Namesakes The rows whose files have the name of another, each with enough of its path to tell them apart. */

/**
 * @typedef {object} Pair The instructions of one pair.
 * @property {string} name
 * @property {string} target
 * @property {string} status
 * @property {string[]} facts
 * @property {string | null} verdict
 * @property {number} unknown
 * @property {[string, number][]} opcodes
 * @property {Side} old
 * @property {Side} new
 * @property {string[]} changes
 * @property {(string | null)[]} remarks
 * @property {(string | null)[]} lines
 * @property {boolean} showsScheduling
 * @property {ChangeGroup[]} groups
 * @property {number} moreGroups
 */

/**
 * @typedef {object} PairRow
 * @property {string} key
 * @property {string} name
 * @property {string} target
 * @property {string} status
 * @property {[Selector | null, Selector | null]} selectors In the old build and in the new.
 * @property {[string, string, number | null, number | null][]} cells Each text, whether that is `worse` or `better`, by how much it is worse, and the amount now.
 * @property {[string, string, number] | null} verdict What that did to its hot loop: the same two, and how many times its cycles it has now.
 * @property {string} mix
 * @property {boolean} hasCode
 * @property {boolean} isHeld
 */

/**
 * @typedef {object} Pass A graph as one of a compiler's passes left it.
 * @property {string} title
 * @property {number} nodes
 * @property {number} edges
 * @property {[number, number, number]} changes Of nodes and edges: added, removed and changed.
 */

/**
 * @typedef {object} PassGraph
 * @property {Drawing} picture
 * @property {[string, string | null][]} nodes Each name, and how that node changed.
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Passes
 * @property {Pass[]} passes
 * @property {Problems} problems
 */

/**
 * @typedef {object} Problems What the terminal is told too.
 * @property {string[]} errors
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Ptx The PTX of a kernel of machine code.
 * @property {number[]} numbers
 * @property {string[]} texts
 * @property {(number | null)[]} rows For each row of the machine code, the number of its line. Empty if that is not known.
 */

/**
 * @typedef {object} RegionGraph
 * @property {string} title
 * @property {Drawing | null} picture
 * @property {string | null} error
 * @property {Record<string, RegionNode>} nodes By the name of their group in the picture.
 */

/**
 * @typedef {object} RegionNode
 * @property {[number, number][]} spans Its rows, as ranges.
 * @property {number} heat The most registers that are live in it, in hundredths of the kernel's peak.
 * @property {string | null} region The name of the region that it opens.
 */

/**
 * @typedef {object} Registers
 * @property {string} name
 * @property {Series} live
 * @property {Series | null} allocated
 * @property {Series | null} extent
 * @property {[number, number][]} steps The most registers for each number of waves.
 * @property {number | null} owned How many the kernel has.
 * @property {string[]} registers The names of the map's registers, and its [`Ranges`].
 * @property {number[]} ranges
 */

/** @typedef {"opcode" | "target" | "read" | "write"} Role */

/**
 * @typedef {object} RoleCard
 * @property {string} title
 * @property {string[]} facts
 * @property {[[number, number], string] | null} main The first and the last row of its main loop, and what bounds that.
 */

/**
 * @typedef {object} Selector What chooses a kernel on the command line.
 * @property {string} symbol
 * @property {string | null} arch
 * @property {string} kind
 * @property {string | null} variant
 */

/**
 * @typedef {object} Series
 * @property {number[]} counts
 * @property {number} peak
 * @property {number | null} peakRow
 */

/**
 * @typedef {object} Shape
 * @property {string} path
 * @property {string | null} fill
 * @property {string | null} stroke
 * @property {number} width
 * @property {[number, number] | null} dash
 */

/**
 * @typedef {object} Side
 * @property {(string | null)[]} places
 * @property {(string | null)[]} texts
 */

/**
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {number[]} numbers The numbers of its lines that are kept, and their texts if the file could be read.
 * @property {string[] | null} texts
 * @property {boolean} withheld Whether it lies outside the folders that the page may quote.
 */

/**
 * @typedef {object} Sources
 * @property {SourceFile[]} files
 * @property {(number | null)[]} rows For each row, an index into `frames`.
 * @property {Frame[]} frames
 */

/** @typedef {[number, number, Role, [number, number]]} Span A start and an end in a row's text, its role, and a run of registers or a row that it names. */

/**
 * @typedef {object} Variant What Triton and its autotuner recorded of a kernel.
 * @property {string | null} tile
 * @property {number | null} warps
 * @property {number | null} stages
 * @property {number | null} dynamicShared
 * @property {boolean} isWinner
 */

/**
 * @typedef {object} Watch How a watched page stands.
 * @property {number} version The page reloads when this changes.
 * @property {string[] | null} stale Why the latest build is not the one that is shown.
 */

export {};
