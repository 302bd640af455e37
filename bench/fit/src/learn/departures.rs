//! One level of a hierarchy of least squares: values that depart from shared ones.

use rigfarm_check::solving::{Factor, Normal};

/// A loss in some values, of which those with a variance have been let depart from shared ones.
pub struct Departures {
    factor: Factor,
    /// For each value, its place in the factor's list, which has the departing ones and then all the shared.
    places: Vec<usize>,
}

impl Departures {
    /// Also returns the loss that is left in the shared values.
    pub fn new(loss: &Normal, variances: &[f64]) -> (Self, Normal) {
        let count = variances.len();
        let departing = Vec::from_iter((0..count).filter(|&at| variances[at] > 0.0));
        let first_shared = departing.len();
        let mut places = Vec::from_iter(first_shared..first_shared + count);
        let mut joint = Normal::new(first_shared + count);
        for (place, &at) in departing.iter().enumerate() {
            joint.add_tie(place, places[at], 1.0 / variances[at]);
            places[at] = place;
        }
        joint.add_at(&places, loss);
        let factor = joint.eliminate(first_shared, |_| 0.0);
        (Self { factor, places }, joint.tail(first_shared))
    }

    /// The best values, given the shared ones.
    pub fn values(&self, shared: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.factor.0.len()];
        all.extend(shared);
        self.factor.back_substitute(&mut all);
        self.places.iter().map(|&place| all[place]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_departure_is_shrunk_by_its_variance_and_a_value_without_one_is_the_shared() {
        // (x − 6)² + (x − u)²/2 is least at x = 4 + u/3, where it is (u − 6)²/3.
        let mut loss = Normal::new(2);
        loss.add_spring(0, 1.0, -6.0);
        loss.add_spring(1, 5.0, -1.0);
        let (departures, left) = Departures::new(&loss, &[2.0, 0.0]);
        assert!((left.entry(0, 0) - 1.0 / 3.0).abs() < 1e-12);
        assert!((left.gradient[0] + 2.0).abs() < 1e-12);
        assert_eq!((left.entry(1, 1), left.gradient[1]), (5.0, -5.0));
        let values = departures.values(&[3.0, 7.0]);
        assert!(
            (values[0] - 5.0).abs() < 1e-12 && values[1] == 7.0,
            "{values:?}"
        );
    }
}
