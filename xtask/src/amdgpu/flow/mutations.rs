//! Compiled code has no hazard, and gets one when a wait that it needs is deleted or weakened.

use isascope_analysis::{Hazard, Waits};
use isascope_model::{Signal, Signals};

use super::simulation::{self, Mutation};
use super::subject::{Subject, name};
use super::tally::Tally;

pub fn check(subject: &Subject, is_hand_written: bool, count: usize, seed: u64, tally: &mut Tally) {
    let topic =
        if is_hand_written { "Waits in hand-written code" } else { "Waits in compiled code" };
    let code = &subject.code;
    let signals = isascope_amdgpu::signals(&code.listing, &code.effects);
    let analyse = |signals: &Signals| Waits::new(&code.effects, &code.flow, signals);
    let waits = analyse(&signals);
    tally.add(topic, "waits", waits.waits.len());
    tally.add(topic, "functions with more under way than is followed", waits.is_cut.into());
    tally.add(topic, "functions with a hazard", usize::from(!waits.hazards.is_empty()));
    let is_certain = waits.hazards.iter().any(|hazard| hazard.is_certain);
    tally.add(topic, "functions with a hazard with no branch between", is_certain.into());
    for hazard in &waits.hazards {
        let kind = match (hazard.is_certain, hazard.is_read) {
            (true, true) => "hazards with no branch between: a read",
            (true, false) => "hazards with no branch between: a write",
            (false, true) => "hazards on some path: a read",
            (false, false) => "hazards on some path: a write",
        };
        let verdict = if is_hand_written { Ok(kind) } else { Err(kind) };
        tally.note(topic, verdict, || describe(subject, hazard));
    }
    if count == 0 || code.is_empty() {
        return;
    }
    let mut random = fastrand::Rng::with_seed(seed ^ code.len() as u64);
    let path = simulation::path(subject, &mut random);
    if let Some((producer, counter)) = simulation::run(subject, &path, None) {
        let verdict = match is_reported(&waits, producer, counter) {
            true => Ok("functions whose hazard the simulation meets too"),
            false => Err("only the simulation has a hazard"),
        };
        return tally.note(topic, verdict, || subject.place(producer));
    }
    let mut places = Vec::from_iter(path.iter().flat_map(|&index| {
        simulation::waits(code.text(index)).into_iter().map(move |wait| (index, wait))
    }));
    places.sort_unstable();
    places.dedup();
    random.shuffle(&mut places);
    for &(index, (counter, allowed)) in places.iter().take(count) {
        let mutation =
            Mutation { index, counter, allowed: random.bool().then(|| allowed.saturating_add(1)) };
        let verdict = match simulation::run(subject, &path, Some(mutation)) {
            None => Ok("mutated waits that no register needs on the simulated path"),
            Some((producer, counter)) => {
                is_reported(&analyse(&mutated(&signals, mutation)), producer, counter)
                    .then_some("mutated waits that are needed, and give that hazard")
                    .ok_or("mutated waits that are needed, but do not give that hazard")
            }
        };
        tally
            .note(topic, verdict, || format!("{} to {:?}", subject.place(index), mutation.allowed));
    }
}

fn is_reported(waits: &Waits, producer: usize, counter: &str) -> bool {
    waits.hazards.iter().any(|it| it.producer == producer.into() && it.counter.name() == counter)
}

fn mutated(signals: &Signals, mutation: Mutation) -> Signals {
    let mut signals = signals.clone();
    signals.list.retain_mut(|(index, signal)| match signal {
        Signal::Wait { counter, allowed }
            if (index.as_usize(), counter.name()) == (mutation.index, mutation.counter) =>
        {
            mutation.allowed.map(|weaker| *allowed = weaker).is_some()
        }
        _ => true,
    });
    signals
}

fn describe(subject: &Subject, hazard: &Hazard) -> String {
    format!(
        "{} needs {}({}) for {} of {:#x} `{}`",
        subject.place(hazard.index.as_usize()),
        hazard.counter.name(),
        hazard.allowed,
        hazard.register.map_or("LDS".to_owned(), name),
        subject.code.offset(hazard.producer),
        subject.code.text(hazard.producer),
    )
}
