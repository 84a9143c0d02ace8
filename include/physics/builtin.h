/* The builtin backend: this library's own engine, which needs no other package. Link physics::builtin, or load it with
 * phy_backend_load("builtin"); the options work either way. */
#ifndef PHYSICS_BUILTIN_H
#define PHYSICS_BUILTIN_H

#include <physics/capabilities.h>
#include <physics/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The backend, which lasts for the life of the process. Never NULL. */
PHY_API const phy_backend *phy_backend_builtin(void);

/* The solver's vector instructions. Results are the same, bit for bit. */
typedef enum phy_builtin_simd {
    PHY_BUILTIN_SIMD_BEST = 0, /* AVX-512 or AVX2 where the processor has them, otherwise the portable path */
    PHY_BUILTIN_SIMD_PORTABLE  /* four lanes, as every 64-bit processor has */
} phy_builtin_simd;

enum {
    PHY_BUILTIN_MAX_SUBSTEPS = 64
};

/* Pass `&options.base` as a world def's backend_options. A value out of range is refused with PHY_ERROR_INVALID when
 * the backend is attached. */
typedef struct phy_builtin_options {
    phy_backend_options base;
    phy_builtin_simd simd; /* PHY_BUILTIN_SIMD_BEST */
    /* Into how many parts a step is cut; more make contacts and joints stiffer, and cost in proportion. 0, the
     * default, is 4, or more where a part would be longer than 1/240 s, and more again for tall stacks, heavy loads
     * and fast rotors. A fixed number cannot adapt, so it declares PHY_ACCURACY_NONE. */
    uint32_t substeps;
} phy_builtin_options;

static inline phy_builtin_options phy_builtin_options_default(void) {
    const phy_builtin_options options = {{(uint32_t)sizeof(phy_builtin_options), "builtin"}, PHY_BUILTIN_SIMD_BEST, 0};
    return options;
}

#ifdef __cplusplus
}
#endif
#endif
