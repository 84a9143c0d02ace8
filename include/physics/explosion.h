/* Radial explosions. */
#ifndef PHYSICS_EXPLOSION_H
#define PHYSICS_EXPLOSION_H

#include <physics/error.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_explosion_def {
    uint32_t size;
    phy_vec3 center;
    float radius;       /* m; positive: where the impulse has faded to nothing */
    float impulse;      /* N s, at full strength; a negative one pulls */
    float inner_radius; /* 0 m: full strength up to here, then a linear fade; at most the radius */
    float max_speed;    /* infinite; m/s: the most speed that one body gains, which keeps light debris in sight */
    bool shielded;      /* false; static and kinematic bodies that pass the filter shelter what is behind them */
    phy_filter filter;  /* all, all */
    phy_wide_filter wide_filter; /* zero */
    int32_t group;               /* 0; as a collider's */
} phy_explosion_def;

PHY_API void phy_explosion_def_init(phy_explosion_def *def, size_t size, phy_vec3 center, float radius, float impulse);
static inline phy_explosion_def phy_explosion_def_default(phy_vec3 center, float radius, float impulse) {
    phy_explosion_def def;
    phy_explosion_def_init(&def, sizeof def, center, radius, impulse);
    return def;
}

/* Gives each dynamic body in reach one impulse, which wakes it. Its nearest point decides the strength and takes the
 * impulse, which points from the centre to the body's centre of mass, or against gravity if the two coincide. In a 2D
 * world the impulse lies in the plane. It clears this thread's error, as a query does. */
PHY_API phy_status phy_world_explode(phy_world *world, const phy_explosion_def *def);

#ifdef __cplusplus
}
#endif
#endif
