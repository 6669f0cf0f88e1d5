"""Everything about a dump that varies without changing the bug."""

from dataclasses import dataclass
from enum import IntFlag
from random import Random

DRIVERS = (470, 535, 550, 560, 570, 575, 580, 590, 615)
FIRST_DRIVER_WITH_SM_EXCEPTIONS, FIRST_DRIVER_WITH_MMU_FAULTS = 555, 575


class Skip(IntFlag):
    """The skip_* words of CUDA_COREDUMP_GENERATION_FLAGS, as bits of the metadata section."""

    NONE = 0
    NONRELOCATED_ELF_IMAGES = 1
    GLOBAL_MEMORY = 2
    SHARED_MEMORY = 4
    LOCAL_MEMORY = 8
    CONSTBANK_MEMORY = 32
    ALL = 47


@dataclass(frozen=True)
class Gpu:
    name: str
    chip: str
    sms: int
    warps_per_sm: int
    first_driver: int


GPUS = {
    70: Gpu("Tesla V100-SXM2-32GB", "GV100GL-A", 80, 64, 470),
    75: Gpu("Tesla T4", "TU104GL-A", 40, 32, 470),
    80: Gpu("NVIDIA A100-SXM4-80GB", "GA100GL-A", 108, 64, 470),
    86: Gpu("NVIDIA GeForce RTX 3090", "GA102-A", 82, 48, 470),
    89: Gpu("NVIDIA GeForce RTX 4090", "AD102-A", 128, 48, 535),
    90: Gpu("NVIDIA H100 80GB HBM3", "GH100GL-A", 132, 64, 535),
    100: Gpu("NVIDIA B200", "GB100-A", 148, 64, 570),
    120: Gpu("NVIDIA GeForce RTX 5090", "GB202-A", 170, 48, 570),
}


@dataclass(frozen=True)
class Shape:
    driver: int
    skip: Skip
    headers_first: bool
    extended_numbering: bool
    pooled: bool  # small buffers share one 2 MiB region with junk, rather than one region each
    device: int
    devices: int
    lazy_loading: bool
    other_modules: int
    other_warps: int
    # After an assert:
    clobbered: bool  # the driver's routine has overwritten all that a call may overwrite
    inside_driver: bool  # the PC is in that routine, rather than just after the call to it
    sm_records_assert: bool
    # After a bad access:
    lanes_carry_code: bool  # if not, only the warp's errorPC and the SM's row tell
    mmu_fault: bool  # reported as Warp MMU Fault rather than Warp Illegal Address
    load_completes: bool  # a faulting load still writes its destination
    has_error_pc: bool = True
    # Where the driver has put things. By default, buffers lie at 0x7e... and code at 0x7a....
    memory_base: int | None = None

    @classmethod
    def draw(cls, rng: Random, arch: int, **fixed: object) -> "Shape":
        def chance(probability: float) -> bool:
            return rng.random() < probability

        driver = rng.choice([driver for driver in DRIVERS if driver >= GPUS[arch].first_driver])
        driver = fixed.get("driver", driver)
        device, devices = (2, 4) if chance(0.25) else (0, 1)
        lanes_carry_code = chance(0.65) or driver < FIRST_DRIVER_WITH_SM_EXCEPTIONS
        # No cuda-gdb can vouch for an MMU fault that only the SM's row records.
        mmu_fault = lanes_carry_code and driver >= FIRST_DRIVER_WITH_MMU_FAULTS and chance(0.7)
        drawn = dict(
            driver=driver,
            skip=Skip.NONRELOCATED_ELF_IMAGES if chance(0.4) else Skip.NONE,
            headers_first=chance(0.5),
            extended_numbering=chance(0.25),
            pooled=chance(0.5),
            device=device,
            devices=devices,
            lazy_loading=chance(0.5),
            other_modules=rng.choice((0, 0, 1, 3)),
            other_warps=rng.choice((0, 2, 6)),
            clobbered=chance(0.85),
            inside_driver=chance(0.4),
            sm_records_assert=chance(0.5),
            lanes_carry_code=lanes_carry_code,
            mmu_fault=mmu_fault,
            load_completes=chance(0.6),
        )
        return cls(**drawn | fixed)

    @property
    def has_global_memory(self) -> bool:
        return Skip.GLOBAL_MEMORY not in self.skip

    @property
    def has_parameters(self) -> bool:
        return Skip.CONSTBANK_MEMORY not in self.skip

    def describe(self) -> str:
        traits = {
            f"driver {self.driver}": True,
            "pooled buffers": self.pooled,
            "headers first": self.headers_first,
            "lazy loading": self.lazy_loading,
            "extended numbering": self.extended_numbering,
            "no error PC": not self.has_error_pc,
            "no global memory": not self.has_global_memory,
            "no parameters": not self.has_parameters,
        }
        return ", ".join(trait for trait, present in traits.items() if present)
