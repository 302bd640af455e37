// Lists the tiles that some triangle has marked, and sizes the fine stage's dispatch. An invocation takes a run of tiles.

fn is_marked(canvas: Canvas, tile: u32) -> bool {
    let summaries = dispatch.masks + canvas.tiles + tile * canvas.tile_words;
    var marks = 0u;
    for (var summary = 0u; summary < canvas.summaries; summary++) {
        marks |= atomicLoad(&bins[summaries + summary]);
    }
    return marks != 0u;
}

fn list(entry: u32, canvas_record: u32, tile: vec2<u32>) {
    atomicStore(&bins[dispatch.work + WORK_HEADER + 2u * entry], canvas_record);
    atomicStore(&bins[dispatch.work + WORK_HEADER + 2u * entry + 1u], tile.x | (tile.y << 16u));
    if entry % GROUPS_ACROSS == 0u {
        atomicStore(&bins[dispatch.work], GROUPS_ACROSS);
        atomicAdd(&bins[dispatch.work + 1u], 1u);
        atomicStore(&bins[dispatch.work + 2u], 1u);
    }
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let canvas = read_canvas(task.record);
    let across = tiles_across(canvas);
    let first = RUN * task.index;
    let end = min(first + RUN, across * ((canvas.height + TILE.y - 1u) / TILE.y));
    var marked = 0u;
    for (var tile = first; tile < end; tile++) {
        marked |= u32(is_marked(canvas, tile)) << (tile - first);
    }
    if marked == 0u {
        return;
    }
    var entry = atomicAdd(&bins[dispatch.work + 3u], countOneBits(marked));
    for (; marked != 0u; marked &= marked - 1u) {
        let tile = first + firstTrailingBit(marked);
        list(entry, task.record, vec2(tile % across, tile / across));
        entry++;
    }
}
