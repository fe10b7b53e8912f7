from isascope._build import Build, Finding, Kernel, Liveness, open, size
from isascope._compare import Check, Diff, check, diff
from isascope._errors import AnalysisWarning, Error, Fault
from isascope._report import Report
from isascope._tables import Table, resources, stats
from isascope.disasm import extract, get_sass
from isascope.results import Column, ControlFlow, Controls, Coverage, Edit, Instruction, KernelCheck, KernelDiff, Launch, LiveRow, Measures, Mix, NextStep, Note, Occupancy, Operand, Peak, Place, Problem, Reduction, Site, Size, SourceLine, Support, Uncertainty, Value, Waits

__version__: str
__all__ = ["__version__", "AnalysisWarning", "Build", "Check", "Column", "ControlFlow", "Controls", "Coverage", "Diff", "Edit", "Error", "Fault", "Finding", "Instruction", "Kernel", "KernelCheck", "KernelDiff", "Launch", "LiveRow", "Liveness", "Measures", "Mix", "NextStep", "Note", "Occupancy", "Operand", "Peak", "Place", "Problem", "Reduction", "Report", "Site", "Size", "SourceLine", "Support", "Table", "Uncertainty", "Value", "Waits", "check", "diff", "extract", "get_sass", "open", "resources", "size", "stats"]
