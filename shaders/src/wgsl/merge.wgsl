// One level of a digest's tree: subtrees of 2^pass chunks are joined in pairs. One that has no partner waits.

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let digest = read_digest(task.record);
    let span = 1u << dispatch.pass_number;
    if task.index >= (digest.chunks + span - 1u) / (2u * span) {
        return;
    }
    let left = 2u * span * task.index;
    var block = Message();
    for (var word = 0u; word < CHAIN_WORDS; word++) {
        block[word] = scratch[digest.chains + CHAIN_WORDS * left + word];
        block[CHAIN_WORDS + word] = scratch[digest.chains + CHAIN_WORDS * (left + span) + word];
    }
    let is_root = 2u * span >= digest.chunks;
    store_chain(digest, left, compress(FIRST_CHAIN, block, 0u, 64u, PARENT | select(0u, ROOT, is_root)), is_root);
}
