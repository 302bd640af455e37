// Sums that a workgroup gathers before any goes to the bins. All its invocations work on one record.

// The stage says how many sums head its results, as HEAD_SUMS.
const FIRST_MAXIMUM = 2u * HEAD_SUMS;
const LISTS_START = FIRST_MAXIMUM + MAXIMA;
// The head of the results, and the first words of their lists.
const GROUP_WORDS = LISTS_START + CELL_WORDS;

var<workgroup> partial: array<atomic<u32>, GROUP_WORDS>;

// Adds to a two-word sum in the bins. Each wrap of the low word is seen by exactly one adder, so order cannot matter.
fn accumulate(at: u32, value: Wide) {
    if (value.x | value.y) != 0u {
        let before = atomicAdd(&bins[at], value.x);
        let high = value.y + u32(before + value.x < before);
        if high != 0u {
            atomicAdd(&bins[at + 1u], high);
        }
    }
}

// The same for one of the workgroup's sums, by its word among the results.
fn gather(word: u32, value: Wide) {
    if (value.x | value.y) != 0u {
        let before = atomicAdd(&partial[word], value.x);
        let high = value.y + u32(before + value.x < before);
        if high != 0u {
            atomicAdd(&partial[word + 1u], high);
        }
    }
}

// Adds to a sum in the lists. The first few are often the only ones, so the workgroup gathers those.
fn add_to_list(results: u32, word: u32, value: Wide) {
    if word < CELL_WORDS {
        gather(LISTS_START + word, value);
    } else {
        accumulate(results + LISTS_START + word, value);
    }
}

fn gather_maximum(index: u32, value: u32) {
    atomicMax(&partial[FIRST_MAXIMUM + index], value);
}

// After a barrier: each invocation sends on one of the first `words / 2` pairs.
fn publish(results: u32, lane: u32, words: u32) {
    let word = 2u * lane;
    if word >= words {
        return;
    }
    let pair = Wide(atomicLoad(&partial[word]), atomicLoad(&partial[word + 1u]));
    if word < FIRST_MAXIMUM || word >= LISTS_START {
        accumulate(results + word, pair);
    } else if (pair.x | pair.y) != 0u {
        atomicMax(&bins[results + word], pair.x);
        atomicMax(&bins[results + word + 1u], pair.y);
    }
}
