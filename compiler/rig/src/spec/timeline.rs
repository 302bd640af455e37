//! An animation's other lists: ik, transform, deform, sequence, draw order and events.

use glam::DVec2;

use super::{Curve, Ramp};
use crate::read::{Name, Nullable, choice, record, tagged};

record! {
    /// Keys for an ik constraint. A field is stated on every key or on none.
    IkTrack {
        constraint: Name,
        keys: Vec<IkKey>,
    }

    /// Its curve has two channels: mix and softness. A flag left out has the rig's value.
    IkKey {
        t: f64,
        /// 0 to 1. Default 1.
        mix: Option<f64>,
        softness: Option<f64>,
        bend_positive as "bendPositive": Option<bool>,
        compress: Option<bool>,
        stretch: Option<bool>,
        ease: Option<Name>,
        curve: Option<Curve>,
    }

    /// Keys for a transform constraint. A field is stated on every key or on none.
    TransformTrack {
        constraint: Name,
        keys: Vec<TransformKey>,
    }

    /// Its curve has these six channels, in order. Each defaults to 1, but `mixY` to this key's `mixX`.
    TransformKey {
        t: f64,
        mix_rotate as "mixRotate": Option<f64>,
        mix_x as "mixX": Option<f64>,
        mix_y as "mixY": Option<f64>,
        mix_scale_x as "mixScaleX": Option<f64>,
        mix_scale_y as "mixScaleY": Option<f64>,
        mix_shear_y as "mixShearY": Option<f64>,
        ease: Option<Name>,
        curve: Option<Curve>,
    }

    /// Keys that move the vertices of a mesh, bounding box, clipping polygon or path.
    DeformTrack {
        /// Default: `default`.
        skin: Option<Name>,
        slot: Name,
        attachment: Name,
        keys: Vec<DeformKey>,
    }

    /// With neither `vertices` nor `transform` it is the setup shape. Its curve has one channel, from 0 to 1.
    DeformKey {
        t: f64,
        /// x, y offsets: a pair for each vertex, or if weighted for each influence, in that bone's space.
        vertices: Option<Nullable<Vec<f64>>>,
        /// Where the run starts, counted in numbers.
        offset: Option<usize>,
        /// Where the run starts, counted in vertices.
        from_vertex as "fromVertex": Option<usize>,
        transform: Option<DeformModel>,
        ease: Option<Name>,
        curve: Option<Curve>,
    }

    /// Turns the mesh as if it lay on a cylinder of `radius`, or at its depth map's depths.
    TurnModel {
        degrees: f64,
        about: f64 = 0.0,
        radius: Option<f64>,
        depth: bool = false,
        envelope: Option<Envelope>,
    }

    /// Scales about a point.
    AffineModel {
        scale: DVec2,
        about: DVec2 = DVec2::ZERO,
        envelope: Option<Envelope>,
    }

    /// Shifts on `axis` by amplitude × sin(360° × along / wavelength + phase).
    WaveModel {
        amplitude: f64,
        wavelength: f64,
        phase: f64 = 0.0,
        along: Axis,
        axis: Axis,
        envelope: Option<Envelope>,
    }

    /// Shifts on `axis` by amount × ((along − from) / (to − from)) to the `power`.
    BendModel {
        amount: f64,
        from: f64,
        to: f64,
        /// Default 2.
        power: usize = 2,
        along: Axis,
        axis: Axis,
        envelope: Option<Envelope>,
    }

    /// A factor for each vertex: a ramp from 0 at `from` to 1 at `to` along `axis`, or the mesh's own soft `mask`.
    Envelope {
        /// A unit vector.
        axis: Option<DVec2>,
        from: Option<f64>,
        to: Option<f64>,
        shape: Option<Ramp>,
        mask: Option<Name>,
    }

    /// Keys that choose a sequence's frame.
    SequenceTrack {
        /// Default: `default`.
        skin: Option<Name>,
        slot: Name,
        attachment: Name,
        keys: Vec<SequenceKey>,
    }

    /// Shows frame `index`, and goes on from it as `mode` says.
    SequenceKey {
        t: f64,
        mode: SequenceMode = SequenceMode::Hold,
        index: usize = 0,
        /// Seconds a frame. Default: the previous key's.
        delay: Option<f64>,
    }

    /// A whole draw order, as moves from the setup order.
    DrawOrderKey {
        t: f64,
        offsets: Vec<SlotMove> = Vec::new(),
    }

    /// Moves a slot by so many places; positive is nearer.
    SlotMove {
        slot: Name,
        offset: i32,
    }

    /// Draw order keys that reorder only `slots`, among themselves.
    DrawOrderFolder {
        slots: Vec<Name>,
        keys: Vec<DrawOrderKey>,
    }

    /// Fires one of the rig's events. Times may repeat.
    EventKey {
        t: f64,
        name: Name,
        int: Option<i32>,
        float: Option<f64>,
        string: Option<Name>,
        volume: Option<f64>,
        balance: Option<f64>,
    }
}

tagged! {
    /// A formula for every vertex's offset.
    DeformModel by "kind" (required: true) {
        Yaw(TurnModel) = "yaw",
        Pitch(TurnModel) = "pitch",
        Affine(AffineModel) = "affine",
        Wave(WaveModel) = "wave",
        Bend(BendModel) = "bend",
    }
}

choice! {
    /// As a number, the coordinate that the turn moves.
    Turn (loose: false) { Yaw = "yaw", Pitch = "pitch" }
    /// As a number, the coordinate.
    Axis (loose: false) { X = "x", Y = "y" }
    SequenceMode (loose: false) {
        Hold = "hold",
        Once = "once",
        Loop = "loop",
        Pingpong = "pingpong",
        OnceReverse = "onceReverse",
        LoopReverse = "loopReverse",
        PingpongReverse = "pingpongReverse",
    }
}
