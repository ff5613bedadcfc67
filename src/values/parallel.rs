//! Work on all cores. The tasks are boxed, so that rayon's machinery is compiled once.

use super::Result;
use rayon::prelude::*;

pub type Task<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// Takes each task when a core is free, up to the first that fails.
pub fn run_as_they_come(tasks: &mut (dyn Iterator<Item = Task> + Send)) -> Result<()> {
    tasks.par_bridge().try_for_each(|task| task())
}

fn run_all(tasks: Vec<Task>) -> Result<()> {
    tasks.into_par_iter().try_for_each(|task| task())
}

/// The results in the order of the items, or one of the errors.
pub fn try_map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    work: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let (items, work) = (items.into_iter(), &work);
    let mut results = Vec::from_iter((0..items.len()).map(|_| None));
    let tasks = items.zip(&mut results).map(|(item, result)| -> Task {
        Box::new(move || work(item).map(|done| *result = Some(done)))
    });
    run_all(tasks.collect())?;
    // This reuses the memory of `results`, which for a fleet is large.
    Ok(results.into_iter().map_while(|result| result).collect())
}

pub fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    try_map(items, |item| Ok(work(item))).unwrap_or_default()
}
