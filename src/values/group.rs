//! Grouping that keeps order.

use foldhash::HashMap;
use std::hash::{BuildHasher, Hash};

/// Groups items by key, in the order in which the keys first appear.
pub fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut keys, mut positions) =
        (Vec::<Vec<T>>::new(), Vec::new(), HashMap::default());
    for item in items {
        let key = key(&item);
        let hash = positions.hasher().hash_one(&key);
        let position = position(&mut positions, hash, &|at| keys.get(at) == Some(&key));
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => {
                groups.push(vec![item]);
                keys.push(key);
            }
        }
    }
    groups
}

/// The map holds hashes and not keys, so that it is not compiled for each of a hundred kinds of key.
/// A hash that another key has taken gives way to the next number.
fn position(
    positions: &mut HashMap<u64, usize>,
    mut hash: u64,
    is_at: &dyn Fn(usize) -> bool,
) -> usize {
    let new = positions.len();
    loop {
        match *positions.entry(hash).or_insert(new) {
            position if position == new || is_at(position) => return position,
            _ => hash = hash.wrapping_add(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(PartialEq, Eq)]
    struct Colliding(u8);

    impl Hash for Colliding {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    #[test]
    fn keys_with_one_hash_stay_apart() {
        let groups = group_by([21, 10, 22, 30, 11], |item| Colliding(item / 10));
        assert_eq!(groups, [vec![21, 22], vec![10, 11], vec![30]]);
    }
}
