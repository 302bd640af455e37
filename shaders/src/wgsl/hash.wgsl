// The leaves of a picture's digest. What is hashed is its width, its height, and its pixels by rows.

var<private> ink: u32;

// One word of that; 0 past its end.
fn hashed_word(canvas: Canvas, at: u32) -> u32 {
    if at < 2u {
        return select(canvas.width, canvas.height, at == 1u);
    }
    if at - 2u >= canvas.width * canvas.height {
        return 0u;
    }
    let stored = scratch[canvas.planes + at - 2u];
    ink |= stored;
    return stored ^ canvas.background;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let digest = read_digest(task.record);
    let canvas = read_canvas(digest.canvas);
    let start = CHUNK_WORDS * task.index;
    let end = min(start + CHUNK_WORDS, 2u + canvas.width * canvas.height);
    let is_root = digest.chunks == 1u;
    var chain = FIRST_CHAIN;
    for (var at = start; at < end; at += 16u) {
        var block = Message();
        for (var word = 0u; word < 16u; word++) {
            block[word] = hashed_word(canvas, at + word);
        }
        let flags = select(0u, CHUNK_START, at == start) | select(0u, CHUNK_END | select(0u, ROOT, is_root), at + 16u >= end);
        chain = compress(chain, block, task.index, 4u * min(end - at, 16u), flags);
    }
    store_chain(digest, task.index, chain, is_root);
    if ink != 0u {
        atomicStore(&bins[digest.results + DIGEST_WORDS - 1u], 1u);
    }
}
