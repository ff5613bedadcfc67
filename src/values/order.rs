//! Stable sorting. The standard library's is compiled anew for each comparison, and with the hundred
//! of this program that was a tenth of a build. Here it is compiled once, for positions.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Each key is made once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources =
            ranking(self.len(), &mut |one, other| match (self.get(one), self.get(other)) {
                (Some(one), Some(other)) => compare(one, other),
                _ => Ordering::Equal,
            });
        rearrange(sources, &mut |one, other| self.swap(one, other));
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        let sources = ranking(keys.len(), &mut |one, other| keys.get(one).cmp(&keys.get(other)));
        rearrange(sources, &mut |one, other| self.swap(one, other));
    }
}

/// For each position, where its item is now.
fn ranking(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..length);
    sources.sort_by(|&one, &other| compare(one, other));
    sources
}

/// Follows each cycle of moves once. A position that has its item becomes its own source.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut position = start;
        while let Some(source) =
            sources.get_mut(position).map(|own| std::mem::replace(own, position))
            && source != start
        {
            swap(position, source);
            position = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn it_equals_the_standard_stable_sort(keys in prop::collection::vec(0..8u8, 0..80)) {
            let mut expected = Vec::from_iter(keys.into_iter().enumerate());
            let (mut by_key, mut by_comparison) = (expected.clone(), expected.clone());
            expected.sort_by_key(|&(_, key)| key);
            by_key.order_by_key(|&(_, key)| key);
            by_comparison.order_by(|one, other| one.1.cmp(&other.1));
            prop_assert_eq!((&by_key, &by_comparison), (&expected, &expected));
        }
    }
}
