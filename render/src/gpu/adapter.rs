//! Finding adapters and opening them.

use std::sync::LazyLock;

use rigfarm_shaders::{COLUMN, SUMMARY_TRIANGLES};
use wgpu::DeviceType;

use super::Gpu;
use super::cost::Limits;
use super::device::Device;
use crate::{GpuTuning, RenderError};

/// The share of the memory that the driver offers this process which it may take, in percent.
const MEMORY_BUDGET: u8 = 80;

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // The indirect size is bounded by construction, and checking it would cost a pipeline and a dispatch.
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor.memory_budget_thresholds.for_resource_creation = Some(MEMORY_BUDGET);
    wgpu::Instance::new(descriptor.with_env())
});

/// A GPU, or a driver that stands in for one.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub(crate) adapter: wgpu::Adapter,
    info: wgpu::AdapterInfo,
}

impl Adapter {
    /// Why [`Self::all`] can be empty, in a few words.
    pub const WHY_NONE: &str = "none was found";
    /// What to do about that.
    pub const HOW_TO_GET_ONE: &str = "\
To use a GPU on Linux, install the Vulkan loader (libvulkan1) and the card's Vulkan driver. In a container, pass the
device in, and for NVIDIA set NVIDIA_DRIVER_CAPABILITIES=all. To test the gpu back end without a card, install
mesa-vulkan-drivers.";

    /// Every adapter that can run compute shaders, the likely fastest first.
    pub fn all() -> Vec<Self> {
        let found = pollster::block_on(INSTANCE.enumerate_adapters(wgpu::Backends::all()));
        let computes = |adapter: &wgpu::Adapter| {
            adapter
                .get_downlevel_capabilities()
                .flags
                .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        };
        let mut all: Vec<Self> = found
            .into_iter()
            .filter(computes)
            .map(|adapter| Self {
                info: adapter.get_info(),
                adapter,
            })
            .collect();
        all.sort_by_key(|one| match one.info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        all
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Its place on the PCI bus, by which Slurm counts cards; empty if the driver does not say.
    pub fn bus(&self) -> &str {
        &self.info.device_pci_bus_id
    }

    /// The graphics API, such as `vulkan`.
    pub fn api(&self) -> &'static str {
        self.info.backend.to_str()
    }

    /// The driver's name and version.
    pub fn driver(&self) -> String {
        format!("{} {}", self.info.driver, self.info.driver_info)
            .trim()
            .to_owned()
    }

    /// Whether it runs on the CPU, as lavapipe does. Its speed says nothing about a GPU's.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether it is a card of its own, and not part of the processor.
    pub fn is_discrete(&self) -> bool {
        self.info.device_type == DeviceType::DiscreteGpu
    }

    /// Its name and API, marked if it is software.
    pub fn describe(&self) -> String {
        format!(
            "{} ({}{})",
            self.name(),
            self.api(),
            if self.is_software() { ", software" } else { "" }
        )
    }

    /// Opens a device. Each pipeline is built, and held against the oracle, when it is first needed.
    pub fn open(&self, tuning: GpuTuning) -> Result<Gpu, RenderError> {
        let tile @ [width, height] =
            tuning
                .tile
                .unwrap_or(if self.is_software() { [8, 4] } else { [16, 16] });
        if !(4..=32).contains(&width)
            || !(4..=32).contains(&height)
            || !height.is_multiple_of(COLUMN)
        {
            return Err(RenderError::BadRequest(
                "a tile's sides must be 4 to 32, and its height a multiple of 4".into(),
            ));
        }
        let offered = self.adapter.limits();
        // Offsets are 32-bit words and banks are addressed by shifting, so take a power of two of at most 1 GiB.
        let bytes = offered
            .max_storage_buffer_binding_size
            .min(offered.max_buffer_size)
            .min(1 << 30);
        let binding_words = 1
            << (tuning
                .binding_bytes
                .unwrap_or(bytes)
                .clamp(1 << 16, bytes.max(1 << 16))
                / 4)
            .ilog2();
        let pass_summaries = tuning
            .pass_triangles
            .unwrap_or(u32::MAX)
            .div_ceil(SUMMARY_TRIANGLES)
            .clamp(1, 8) as usize;
        let limits = Limits {
            binding_words,
            pass_summaries,
            tile: tile.map(|side| side as usize),
            is_discrete: self.is_discrete(),
        };
        let device = Device::open(&self.adapter, limits, tuning.timestamps)?;
        Gpu::new(device, self.describe())
    }
}
