/* Lets the compiler check the format of a printf-like function. */
#ifndef PHYSICS_BASE_PRINTF_H
#define PHYSICS_BASE_PRINTF_H

#if defined(__MINGW32__) && !defined(__clang__)
#define PHYI_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define PHYI_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define PHYI_PRINTF(format_at, values_at)
#endif

#endif
