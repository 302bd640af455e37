//! The cut manifest, which holds measured art, and `cuts.json`, which names builds.

use glam::DVec2;

use super::Bias;
use crate::read::{Anything, Name, Named, Nullable, choice, record};

record! {
    /// Parts cut from one picture. Positions are in the crop's pixels, y down; paths are relative to this file.
    Manifest {
        _schema as "schema": Option<Anything>,
        _base as "base": Option<Anything>,
        _state_machine as "state_machine": Option<Anything>,
        _roi as "roi": Option<Anything>,
        _note as "note": Option<Name>,
        crop: Crop,
        /// [x, y], or [x, y, degrees clockwise].
        anchors: Named<Vec<f64>> = Named::new(),
        /// The origin of the axis frame.
        _insertion as "insertion": Option<DVec2>,
        axis: Option<CutAxis>,
        stroke: Option<Stroke>,
        parts: Vec<Part>,
    }

    /// Its size is the default stage.
    Crop {
        _x as "x": Option<f64>,
        _y as "y": Option<f64>,
        w: f64,
        h: f64,
        _resample as "resample": Option<Anything>,
    }

    /// A direction on screen, stated both ways.
    CutAxis {
        deg: f64,
        unit: DVec2,
    }

    /// Travel along the axis, and its measured ceilings.
    Stroke {
        _amplitude as "amplitude": Option<Nullable<f64>>,
        _extension as "extension": Option<Nullable<f64>>,
        contact_depth: Nullable<f64> = Nullable(None),
        cap_containment_ceiling: Nullable<f64> = Nullable(None),
    }

    /// One window of the crop, which fills one slot of the rig.
    Part {
        slot: Name,
        /// The rig's name for the slot, if that differs.
        rig_slot: Option<Name>,
        /// Must agree with the order of the rig's slots.
        draw_order: Option<f64>,
        /// The window's top left.
        offset: DVec2,
        /// Default: the crop's.
        size: Option<DVec2>,
        /// Null, with no `states`, for a part that this cut lacks.
        image: Nullable<Name> = Nullable(None),
        /// A PNG, or null, for each state.
        states: Named<Nullable<Name>> = Named::new(),
        _state_key as "state_key": Option<Anything>,
        /// The mask's outline, which is a ring's hull.
        polygon: Option<Vec<DVec2>>,
        mesh: Option<PartMesh>,
        _note as "note": Option<Name>,
    }

    /// Makes every state of the part a ring or a ribbon.
    PartMesh {
        kind: PartMeshKind = PartMeshKind::Ring,
        _hull as "hull": Option<HullSource>,
        center: Option<DVec2>,
        inner: Option<f64>,
        control_bone: Option<Name>,
        control_bones: Option<Vec<Name>>,
        bias: Option<Bias>,
        rows: Option<usize>,
        chain: Option<Vec<Name>>,
        _note as "note": Option<Name>,
    }

    /// The files of one build, relative to `cuts.json`.
    Cut {
        rig: Name,
        motion: Name,
        out: Name,
        manifest: Option<Name>,
        _note as "note": Option<Name>,
    }
}

choice! {
    PartMeshKind (loose: false) { Ring = "ring", Ribbon = "ribbon" }
    HullSource (loose: false) { Polygon = "polygon" }
}

impl Part {
    /// The rig slot that it fills.
    pub fn joins(&self) -> &Name {
        self.rig_slot.as_ref().unwrap_or(&self.slot)
    }

    pub fn window_size(&self, crop: &Crop) -> DVec2 {
        self.size.unwrap_or(DVec2::new(crop.w, crop.h))
    }
}
