//! AMDGPU assembly text: macros, expressions and directives.
