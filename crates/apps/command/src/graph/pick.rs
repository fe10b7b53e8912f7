//! `--pick`: graphs by their numbers.

use std::str::FromStr;

use anyhow::{Result, ensure};

/// A range of numbers, where `None` is the last graph.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    first: Option<usize>,
    last: Option<usize>,
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| match text {
            "last" => Ok(None),
            _ => {
                text.parse().map(Some).or(Err("expected a number, `last`, or a range such as 2-5"))
            }
        };
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Ok(Self { first: number(first)?, last: number(last)? })
    }
}

/// The picked numbers in order, of `count` graphs. No pick means all.
pub(super) fn numbers(picks: &[Pick], count: usize) -> Result<Vec<usize>> {
    let mut is_picked = vec![picks.is_empty(); count];
    for pick in picks {
        let [first, last] = [pick.first, pick.last].map(|number| number.unwrap_or(count - 1));
        let (first, last) = (first.min(last), first.max(last));
        ensure!(
            last < count,
            "there is no graph {last}: they are numbered from 0 to {}",
            count - 1
        );
        is_picked[first..=last].fill(true);
    }
    Ok((0..count).filter(|&number| is_picked[number]).collect())
}
