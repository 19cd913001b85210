/* Which vector instructions the kernels may use. */
#pragma once

/* From this length a kernel works through several parts of its data at once. The hardware
 * prefetches each stream separately, so more lines from another core are then on their way. */
enum { INTERLEAVED_FROM_BYTES = 4096 };

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_COUNT } instruction_set;

#if defined(__x86_64__)
#define FOR_AVX2 __attribute__((target("avx2")))
#define FOR_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#endif

/* The widest set that this CPU runs; it runs all narrower ones too. */
static inline instruction_set cpu_instruction_set(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}
