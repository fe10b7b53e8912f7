//! DOT graphs: compare, cut down and draw.
