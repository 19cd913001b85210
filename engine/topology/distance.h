/* How far a network device is from where a buffer lives. The machine must have been loaded with
 * its devices. A device or GPU is named as the system names it ("eth0", "mlx5_0", "cuda0") or by
 * its PCI address ("0000:41:00.0"). NUMA nodes have the kernel's numbers. */
#pragma once

#include "topology/machine.h"

/* The widest boundary that the data crosses. */
typedef enum {
    DISTANCE_UNKNOWN, /* such as a virtual device */
    DISTANCE_LOCAL,   /* the device's own NUMA node, or a GPU behind the same PCI switch */
    DISTANCE_PCI,     /* a GPU on the device's NUMA node, through the CPU's PCI root */
    DISTANCE_NUMA,
    DISTANCE_SOCKET,
    DISTANCE_COUNT
} device_distance;

enum { NUMA_UNKNOWN = -1 };

extern const char *const distance_names[DISTANCE_COUNT];

device_distance distance_to_numa(const machine *m, const char *device, int numa);
device_distance distance_to_gpu(const machine *m, const char *device, const char *gpu);

/* The most bytes a second that can cross the distance, or INFINITY. */
double distance_cap(device_distance distance);

/* The name of a GPU, by index; NULL past the last. */
const char *machine_gpu_at(const machine *m, int index);

/* One more than the highest NUMA node's number. */
int machine_numa_limit(const machine *m);

/* Where the buffer's first page is; NUMA_UNKNOWN if it was never touched. A system call. */
int machine_numa_of_buffer(const machine *m, const void *buffer);
