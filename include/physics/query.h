/* Queries. They see the world as it is now, change nothing, and give the same answers on every backend. Each first
 * clears this thread's error, so a miss can be told from a failure. A NULL filter is the default one. Directions are
 * normalised, and a max_distance may be infinite. */
#ifndef PHYSICS_QUERY_H
#define PHYSICS_QUERY_H

#include <physics/error.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_query_filter {
    uint32_t size;
    phy_filter filter; /* all, all */
    phy_body exclude;
    bool include_triggers;
    /* NULL, or asked about each collider that passes the rest. It may use getters, and must change nothing. */
    bool (*accept)(const phy_world *world, phy_collider collider, void *context);
    void *context;
    phy_wide_filter wide_filter; /* zero */
    int32_t group;               /* 0; as a collider's */
} phy_query_filter;

typedef struct phy_hit {
    phy_body body;
    phy_collider collider;
    phy_vec3 point, normal; /* on the collider; the normal faces out of it */
    float distance;
    uint32_t triangle; /* of a triangle mesh or heightfield, as its author numbers them */
    uint32_t surface;  /* of the material there */
} phy_hit;

PHY_API void phy_query_filter_init(phy_query_filter *filter, size_t size);
static inline phy_query_filter phy_query_filter_default(void) {
    phy_query_filter filter;
    phy_query_filter_init(&filter, sizeof filter);
    return filter;
}

/* The closest hit. A ray ignores a solid that it starts inside. `hit` may be NULL. */
PHY_API bool phy_query_ray(const phy_world *world, phy_vec3 origin, phy_vec3 direction, float max_distance,
                           const phy_query_filter *filter, phy_hit *hit);

/* Whether anything is hit: cheaper, for lines of sight. */
PHY_API bool phy_query_ray_any(const phy_world *world, phy_vec3 origin, phy_vec3 direction, float max_distance,
                               const phy_query_filter *filter);

/* Returns how many colliders are hit, and stores the first hit on each of the nearest `capacity`, nearest first. */
PHY_API size_t phy_query_ray_all(const phy_world *world, phy_vec3 origin, phy_vec3 direction, float max_distance,
                                 const phy_query_filter *filter, phy_hit *out, size_t capacity);

/* A shape cast: the first hit of a moving shape, which is not a plane or a concave mesh. One that starts in overlap
 * hits at 0. One that only slides along a face does not hit it. */
PHY_API bool phy_query_sweep(const phy_world *world, phy_shape shape, phy_pose start, phy_vec3 direction,
                             float max_distance, const phy_query_filter *filter, phy_hit *hit);

/* Returns how many colliders it hits, and stores the first hit on each of the nearest `capacity`, nearest first. */
PHY_API size_t phy_query_sweep_all(const phy_world *world, phy_shape shape, phy_pose start, phy_vec3 direction,
                                   float max_distance, const phy_query_filter *filter, phy_hit *out, size_t capacity);

/* These two return how many colliders matched, and store the first `capacity`, ordered by id. */
PHY_API size_t phy_query_overlap(const phy_world *world, phy_shape shape, phy_pose pose, const phy_query_filter *filter,
                                 phy_collider *out, size_t capacity);
PHY_API size_t phy_query_point(const phy_world *world, phy_vec3 point, const phy_query_filter *filter,
                               phy_collider *out, size_t capacity);

/* The same for every collider of an enabled body whose bounds meet a box, whatever its filter, and triggers too. The
 * box may be infinite. */
PHY_API size_t phy_query_bounds(const phy_world *world, phy_aabb box, phy_collider *out, size_t capacity);

/* The point of a collider nearest to a world point: that point itself, if it is inside. */
PHY_API phy_vec3 phy_collider_closest_point(const phy_world *world, phy_collider collider, phy_vec3 point);

/* Whether a shape, which is not a plane or a concave mesh, is within max_distance of a collider. If so, `hit`, which
 * may be NULL, gets the collider's nearest point, the normal toward the shape and the gap. In overlap the distance is
 * negative, and moving the shape that far along the normal frees it from the triangle or hull that it is deepest
 * in. */
PHY_API bool phy_collider_distance(const phy_world *world, phy_collider collider, phy_shape shape, phy_pose pose,
                                   float max_distance, phy_hit *hit);

#ifdef __cplusplus
}
#endif
#endif
