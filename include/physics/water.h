/* Water: volumes that buoy up, drag and carry the dynamic bodies in them. docs/water.md has the models.
 *
 * A water is a kinematic body with no colliders, whose own Y axis is its up. Its settings are saved and restored with
 * the world. Any call on a water whose settings a restored snapshot has damaged fails with PHY_ERROR_FORMAT. */
#ifndef PHYSICS_WATER_H
#define PHYSICS_WATER_H

#include <physics/error.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_water {
    uint64_t id;
} phy_water;

typedef struct phy_water_settings {
    /* The box that it fills, in its own axes. The top is its still surface, and any other side may be infinite. The
     * default is an ocean: all that is below y = 0. */
    phy_aabb bounds;
    float density;               /* 1000 kg/m^3, or kg/m^2 for 2D shapes; positive */
    phy_vec3 current;            /* 0; m/s, in its own axes */
    float drag;                  /* 1: the drag coefficient of a flat face; from 0 to 1000 */
    float damping;               /* 0.3: the damping ratio of a floating body's bobbing; from 0 to 10 */
    float viscosity;             /* 0.001 Pa s; not negative. Honey has about 10 */
    float wavelength;            /* 10 m: of the shortest wave that bodies should feel; positive */
    phy_filter filter;           /* all, all: which colliders it acts on, as if it were one */
    phy_wide_filter wide_filter; /* zero */
} phy_water_settings;

typedef struct phy_water_def {
    uint32_t size;
    phy_pose pose; /* in the world */
    phy_water_settings settings;
    const char *name; /* its body's; copied */
    uint64_t user_data;
} phy_water_def;

PHY_API void phy_water_def_init(phy_water_def *def, size_t size);
static inline phy_water_def phy_water_def_default(void) {
    phy_water_def def;
    phy_water_def_init(&def, sizeof def);
    return def;
}

/* Creating, changing and destroying a water wake the bodies in it. Refused: an up that is over 60 degrees from that of
 * gravity, and in a 2D world an up or a current that leaves the plane. */
PHY_API phy_water phy_water_create(phy_world *world, const phy_water_def *def);
PHY_API phy_status phy_water_destroy(phy_world *world, phy_water water);
PHY_API phy_status phy_water_set_settings(phy_world *world, phy_water water, phy_water_settings settings);
PHY_API phy_water_settings phy_water_settings_of(const phy_world *world, phy_water water);

/* Records no error for a stale handle. */
PHY_API bool phy_water_is_valid(const phy_world *world, phy_water water);

/* Returns how many there are, and stores the first `capacity`. */
PHY_API size_t phy_world_waters(const phy_world *world, phy_water *out, size_t capacity);

/* Move this body for a tide, give its node a parent for a pool on a ship, or disable it to drain the water. Given
 * another type, it is no longer a water. */
PHY_API phy_body phy_water_body(const phy_world *world, phy_water water);

/* The game's waves. Wherever a call takes them, NULL leaves every surface flat. */
typedef struct phy_waves {
    /* How far a water's surface stands above `point`, a world point on its still surface, at `time`, which counts as
     * phy_world_time does. It must depend on nothing else that changes, and must change nothing. */
    float (*height)(phy_water water, phy_vec3 point, double time, void *context);
    void *context;
} phy_waves;

/* Applies the forces of all the world's waters for one step. Call it once before every step, such as from the world's
 * before_step, and after applying any other forces. Where waters overlap, the denser holds the space, or else the
 * older. It fails if a wave's height is not a number. In a world of over 512 bodies it borrows memory for the call. */
PHY_API phy_status phy_water_before_step(phy_world *world, const phy_waves *waves);

/* A water at a world point. */
typedef struct phy_water_sample {
    bool is_inside;
    float depth;       /* m below the surface; negative above it */
    phy_vec3 surface;  /* the point of the surface that is straight above or below */
    phy_vec3 velocity; /* m/s: of the current, the water's body and the waves */
} phy_water_sample;

PHY_API phy_water_sample phy_water_sample_at(const phy_world *world, phy_water water, phy_vec3 point,
                                             const phy_waves *waves);

/* How much of a body is in a water. The body may be of any type; only its solid colliders that pass the filter count.
 */
typedef struct phy_submersion {
    float volume;    /* m^3, or m^2 for 2D shapes */
    float fraction;  /* of the volume of those colliders, from 0 to 1 */
    phy_vec3 center; /* of buoyancy, in the world; zero if the body is dry */
} phy_submersion;

PHY_API phy_submersion phy_water_submersion(const phy_world *world, phy_water water, phy_body body,
                                            const phy_waves *waves);

#ifdef __cplusplus
}
#endif
#endif
