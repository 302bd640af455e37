// BLAKE3's compression function, for a hash with no key.

// A chaining value.
struct Chain {
    low: vec4<u32>,
    high: vec4<u32>,
}

alias Message = array<u32, 16>;

const FIRST_CHAIN = Chain(
    vec4(0x6A09E667u, 0xBB67AE85u, 0x3C6EF372u, 0xA54FF53Au),
    vec4(0x510E527Fu, 0x9B05688Cu, 0x1F83D9ABu, 0x5BE0CD19u),
);
const CHUNK_START = 1u;
const CHUNK_END = 2u;
const PARENT = 4u;
const ROOT = 8u;

// The state, by rows.
struct Rows {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

fn rotated(words: vec4<u32>, by: u32) -> vec4<u32> {
    return (words >> vec4(by)) | (words << vec4(32u - by));
}

// Half of the quarter-round, on all four columns.
fn stir(rows: Rows, words: vec4<u32>, first: u32, second: u32) -> Rows {
    let a = rows.a + rows.b + words;
    let d = rotated(rows.d ^ a, first);
    let c = rows.c + d;
    return Rows(a, rotated(rows.b ^ c, second), c, d);
}

fn compress(chain: Chain, block: Message, counter: u32, length: u32, flags: u32) -> Chain {
    var rows = Rows(chain.low, chain.high, FIRST_CHAIN.low, vec4(counter, 0u, length, flags));
    var m = block;
    for (var round = 0u; round < 7u; round++) {
        rows = stir(rows, vec4(m[0], m[2], m[4], m[6]), 16u, 12u);
        rows = stir(rows, vec4(m[1], m[3], m[5], m[7]), 8u, 7u);
        // The diagonals become columns, and go back.
        rows = Rows(rows.a, rows.b.yzwx, rows.c.zwxy, rows.d.wxyz);
        rows = stir(rows, vec4(m[8], m[10], m[12], m[14]), 16u, 12u);
        rows = stir(rows, vec4(m[9], m[11], m[13], m[15]), 8u, 7u);
        rows = Rows(rows.a, rows.b.wxyz, rows.c.zwxy, rows.d.yzwx);
        m = Message(m[2], m[6], m[3], m[10], m[7], m[0], m[4], m[13], m[1], m[11], m[12], m[5], m[9], m[14], m[15], m[8]);
    }
    return Chain(rows.a ^ rows.c, rows.b ^ rows.d);
}

// Keeps the value of the subtree that starts at a chunk. The root's first half is the digest.
fn store_chain(digest: Digest, chunk: u32, chain: Chain, is_root: bool) {
    let at = digest.chains + CHAIN_WORDS * chunk;
    for (var word = 0u; word < 4u; word++) {
        scratch[at + word] = chain.low[word];
        scratch[at + 4u + word] = chain.high[word];
        if is_root {
            atomicStore(&bins[digest.results + word], chain.low[word]);
        }
    }
}
