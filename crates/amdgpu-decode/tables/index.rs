pub const PROCESSORS: &[(&str, usize, usize)] = &[];
