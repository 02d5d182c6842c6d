#pragma once

/// Compiles a non-template function of lane loops twice; the loader picks AVX2 where the host has it.
/// Sanitizers cannot run that early.
#if defined(__x86_64__) && !defined(CDNASIM_SANITIZED)
#define CDNASIM_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define CDNASIM_VECTORIZED
#endif

/// For its declaration in a header. Clang needs the attribute there, and with it GCC's callers do not link.
#ifdef __clang__
#define CDNASIM_DECLARED_VECTORIZED CDNASIM_VECTORIZED
#else
#define CDNASIM_DECLARED_VECTORIZED
#endif

/// For the helpers of a hot loop. Inlined, they take on its instruction set and fold its constants.
#define CDNASIM_INLINE [[gnu::always_inline]] inline
