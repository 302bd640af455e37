//! The cards that Slurm has given this job. Vulkan reads none of its variables, and unless the site hides the other
//! cards, a job sees them all.

/// In turn, where the numbers of a job's cards are looked for.
const LISTS: [&str; 5] = [
    "SLURM_STEP_GPUS",
    "SLURM_JOB_GPUS",
    "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
];

/// One entry for each card: its number in the order of the PCI bus, unless Slurm names it otherwise.
#[derive(Debug, PartialEq)]
pub(crate) struct Allotment(Vec<Option<usize>>);

impl Allotment {
    /// `None` outside a job.
    pub fn of_this_job() -> Option<Self> {
        Self::read(|name| std::env::var(name).ok())
    }

    fn read(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        variable("SLURM_JOB_ID").or_else(|| variable("SLURM_JOB_GPUS"))?;
        let mut lists = LISTS.into_iter().filter_map(variable);
        let list = lists.find(|list| !["", "NoDevFiles", "-1"].contains(&list.as_str()));
        let entries = list.iter().flat_map(|list| list.split(','));
        Some(Self(entries.map(|entry| entry.parse().ok()).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The job's own among the cards that it sees, which are in the order of the bus.
    pub fn pick<T>(&self, visible: Vec<T>) -> Vec<T> {
        // Where the site hides the others, the numbers are of all the node's cards, or count from 0 again.
        let is_confined = visible.len() <= self.0.len();
        let is_own = |(number, _): &(usize, T)| is_confined || self.0.contains(&Some(*number));
        visible
            .into_iter()
            .enumerate()
            .filter(is_own)
            .map(|own| own.1)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(variables: &[(&str, &str)], visible: &str) -> Option<String> {
        let variable = |name: &str| Some(variables.iter().find(|one| one.0 == name)?.1.to_owned());
        Some(String::from_iter(
            Allotment::read(variable)?.pick(visible.chars().collect()),
        ))
    }

    #[test]
    fn a_job_gets_the_cards_that_it_was_allotted_and_no_others() {
        let job = ("SLURM_JOB_ID", "7");
        let cuda = |list| ("CUDA_VISIBLE_DEVICES", list);
        assert_eq!(picked(&[cuda("1")], "abcd"), None);
        assert_eq!(picked(&[job], "abcd").unwrap(), "");
        assert_eq!(picked(&[job, cuda("NoDevFiles")], "a").unwrap(), "");
        assert_eq!(picked(&[job, cuda("1,3")], "abcd").unwrap(), "bd");
        assert_eq!(
            picked(&[job, cuda("0"), ("SLURM_JOB_GPUS", "2")], "abcd").unwrap(),
            "c"
        );
        assert_eq!(
            picked(&[job, cuda("0"), ("SLURM_JOB_GPUS", "2")], "c").unwrap(),
            "c"
        );
        assert_eq!(picked(&[job, cuda("GPU-8932f937")], "c").unwrap(), "c");
        assert_eq!(picked(&[job, cuda("GPU-8932f937")], "abcd").unwrap(), "");
    }
}
