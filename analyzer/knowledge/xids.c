// The Xids that the driver writes to the kernel log. NVIDIA's nverror.h has their numbers.
#include "knowledge/statuses.h"

// clang-format off
#define APPLICATION(class, weight) CLASS_##class, WEIGHT_##weight, IS_STICKY | FITS_ANY_FAULT
#define BROKEN CLASS_HARDWARE, WEIGHT_HARDWARE, 0
#define AFTERMATH CLASS_HARDWARE, WEIGHT_ECHO, FITS_ANY_HARDWARE
#define FIRMWARE CLASS_HARDWARE, WEIGHT_CAUSE, FITS_ANY_HARDWARE
#define NOTICE CLASS_HARDWARE, WEIGHT_NONE, 0
#define XID(number, ...) {number, NULL, NULL, {__VA_ARGS__}}
#define NVLINK(number, unit) XID(number, FIRMWARE, "NVLink's " unit " reported an error; the line says whether it is fatal", "check-nvlink")

static const struct status_code codes[] = {
    XID(8, CLASS_TIMEOUT, WEIGHT_FAULT, IS_STICKY, "the GPU stopped making progress, and the driver's watchdog ended the work", "watchdog"),
    XID(13, APPLICATION(LAUNCH_FAILURE, VAGUE), "a kernel raised an exception", "read-job-log get-a-dump"),
    XID(31, CLASS_ILLEGAL_ADDRESS, WEIGHT_DIRECT, IS_STICKY, "the GPU was given an address that is not mapped", "read-job-log kernel-bug get-a-dump"),
    XID(32, FIRMWARE, "the commands that reached the GPU were corrupt, mostly through a poor PCIe link", "check-power"),
    XID(38, FIRMWARE, "the GPU's firmware reported an error", "firmware"),
    XID(43, APPLICATION(LAUNCH_FAILURE, VAGUE), "the driver stopped a process's work after a fault in it, such as a failed assert", "read-job-log"),
    XID(44, FIRMWARE, "the GPU faulted while it switched between processes", "firmware"),
    XID(45, NOTICE, "the driver cleaned up after a process that was killed, or after another error"),
    XID(48, BROKEN, "the GPU's memory had a double-bit error, which ECC cannot repair", "reset-gpu"),
    XID(61, FIRMWARE, "the GPU's power controller stopped at a breakpoint", "firmware"),
    XID(62, BROKEN, "the GPU's power controller halted", "firmware"),
    XID(63, AFTERMATH, "a bad row of memory is marked for replacement, which takes effect at the next reset", "reset-gpu"),
    XID(64, BROKEN, "a bad row of memory could not be replaced", "reset-gpu"),
    XID(68, CLASS_LAUNCH_FAILURE, WEIGHT_VAGUE, 0, "the video decoder raised an exception", "read-job-log"),
    XID(69, APPLICATION(LAUNCH_FAILURE, VAGUE), "the GPU was sent a command that it rejects", "read-job-log"),
    XID(74, BROKEN, "an NVLink failed, or the GPU at its other end did", "check-nvlink"),
    XID(78, CLASS_DRIVER, WEIGHT_CAUSE, 0, "a virtual GPU could not start"),
    XID(79, BROKEN, "the GPU has fallen off the bus", "check-power"),
    XID(80, FIRMWARE, "data was corrupted on its way to the GPU", "check-power"),
    XID(92, AFTERMATH, "ECC is repairing unusually many single-bit errors; no data is lost yet", "reset-gpu"),
    XID(93, NOTICE, "the card's record of errors has been rewritten too often; jobs are not affected"),
    XID(94, CLASS_HARDWARE, WEIGHT_HARDWARE, FITS_ANY_HARDWARE, "an ECC error could not be repaired, and hit only the process that used that memory", "reset-gpu"),
    XID(95, BROKEN, "an ECC error could not be repaired or confined, and hit every process on the GPU", "reset-gpu"),
    XID(109, CLASS_TIMEOUT, WEIGHT_FAULT, IS_STICKY, "a process's work did not yield the GPU in time", "firmware"),
    XID(110, BROKEN, "the GPU detected a security fault", "check-power"),
    XID(119, FIRMWARE, "the GPU's system processor (GSP) did not answer the driver", "firmware"),
    XID(120, FIRMWARE, "the GPU's system processor (GSP) failed", "firmware"),
    XID(121, NOTICE, "an error on the link between CPU and GPU was corrected"),
    XID(136, BROKEN, "an NVLink could not be brought up", "check-nvlink"),
    XID(137, CLASS_ILLEGAL_ADDRESS, WEIGHT_FAULT, IS_STICKY, "a peer GPU refused an access over NVLink", "read-job-log"),
    XID(140, BROKEN, "an ECC error struck where the driver could not retire the memory", "reset-gpu"),
    XID(143, BROKEN, "the GPU failed to start", "reset-gpu"),
    NVLINK(144, "SAW unit"), NVLINK(145, "RLW unit"), NVLINK(146, "TLW unit"), NVLINK(147, "TREX unit"),
    NVLINK(148, "NVLPW unit"), NVLINK(149, "NETIR unit"), NVLINK(150, "MSE unit"),
    XID(154, AFTERMATH, "the driver says what it takes to recover from an earlier Xid", "reset-gpu"),
    {0},
};
// clang-format on

const struct status_family xids = {"Xid", "", NULL, codes};
