//! Describes bones, slots, skins and events.

use std::rc::Rc;

use rigfarm_spine::{Bone, BoneId, Event, Local, Named, Payload, Skin, Slot, SlotId};

use super::{Describer, Rounding, usage};
use crate::description::{Datum, Item};
use crate::{Kind, Nature, Object};

impl Describer<'_> {
    pub(super) fn bone_item(&self, id: BoneId) -> Item {
        Item {
            skins: self.usage.bone_skins[id].clone(),
            ..Item::new(Rc::clone(&self.bones[id]))
        }
    }

    pub(super) fn bone(&self, id: BoneId, bone: &Bone) -> Item {
        let Bone {
            name: _,
            parent,
            length,
            setup,
            skin_required,
            color: _,
            icon: _,
            visible: _,
        } = bone;
        let Local {
            x,
            y,
            rotation,
            scale_x,
            scale_y,
            shear_x,
            shear_y,
            inherit,
        } = *setup;
        let Rounding {
            length: gauge,
            scale,
            ..
        } = self.rounding;
        let nature = Nature::Movement.if_drawn(self.usage.bones[id]);
        let mut item = self.bone_item(id);
        item.link("parent", parent.map(|parent| &self.bones[parent]));
        item.numbers("x", nature, gauge.of(&[x]));
        item.numbers("y", nature, gauge.of(&[y]));
        item.numbers("rotation", nature, gauge.of(&[rotation]));
        item.numbers("scaleX", nature, scale.of(&[scale_x]));
        item.numbers("scaleY", nature, scale.of(&[scale_y]));
        item.numbers("shearX", nature, gauge.of(&[shear_x]));
        item.numbers("shearY", nature, gauge.of(&[shear_y]));
        item.numbers(
            "length",
            nature.if_drawn(self.usage.constrained[id]),
            gauge.of(&[*length]),
        );
        item.switch("inherit", inherit.name());
        item.switch("skin", *skin_required);
        item
    }

    pub(super) fn slot_item(&self, id: SlotId) -> Item {
        Item {
            skins: self.usage.slot_skins[id].clone(),
            ..Item::new(Rc::clone(&self.slots[id]))
        }
    }

    pub(super) fn slot(&self, id: SlotId, slot: &Slot) -> Item {
        let Slot {
            name: _,
            bone,
            color,
            dark,
            attachment,
            blend,
            visible: _,
        } = slot;
        let nature = Nature::Colour.if_drawn(self.usage.slots[id]);
        let mut item = self.slot_item(id);
        item.link("bone", Some(&self.bones[*bone]));
        item.numbers("color", nature, self.rounding.color.of(color));
        if let Some(dark) = dark {
            item.numbers("dark", nature, self.rounding.color.of(dark));
        }
        item.switch("attachment", attachment.as_deref());
        item.switch("blend", blend.name());
        item
    }

    pub(super) fn skin(&self, skin: &Skin) -> Item {
        // Each attachment is an item of its own.
        let Skin {
            name,
            bones,
            constraints,
            attachments: _,
            color: _,
        } = skin;
        let mut item = Item::new(Object::new(Kind::Skin, name));
        item.skins = usage::only_in(name);
        item.add(
            "bones",
            Nature::Structure,
            Datum::Set(self.bone_objects(bones)),
        );
        let constraints = constraints
            .iter()
            .map(|&id| Rc::clone(&self.constraints[id]));
        item.add(
            "constraints",
            Nature::Structure,
            Datum::Set(constraints.collect()),
        );
        item
    }

    pub(super) fn bone_objects(&self, bones: &[BoneId]) -> Vec<Rc<Object>> {
        bones.iter().map(|&id| Rc::clone(&self.bones[id])).collect()
    }

    pub(super) fn event(&self, event: &Event) -> Item {
        let Event {
            name,
            audio,
            payload,
        } = event;
        let mut item = Item::new(Object::new(Kind::Event, name));
        item.exact(
            "audio",
            Nature::Unseen,
            audio.as_deref().filter(|path| !path.is_empty()),
        );
        for (name, datum) in self.payload(payload, event) {
            item.add(name, Nature::Unseen, datum);
        }
        item
    }

    /// What an event carries. Only a sound has a volume and a balance.
    pub(super) fn payload(&self, payload: &Payload, event: &Event) -> Vec<(&'static str, Datum)> {
        let Payload {
            int,
            float,
            string,
            volume,
            balance,
        } = payload;
        let number = |value: &f64| Datum::Numbers(self.rounding.length.of(&[*value]));
        let mut fields = vec![
            ("int", Datum::Exact((*int).into())),
            ("float", number(float)),
            ("string", Datum::Exact(string[..].into())),
        ];
        if event.audio.as_ref().is_some_and(|path| !path.is_empty()) {
            fields.extend([("volume", number(volume)), ("balance", number(balance))]);
        }
        fields
    }
}
