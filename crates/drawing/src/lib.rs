//! Shapes and text as SVG and PDF.
