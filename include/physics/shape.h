/* Shapes and materials. Sizes are exact: no collision margin shows. */
#ifndef PHYSICS_SHAPE_H
#define PHYSICS_SHAPE_H

#include <physics/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phy_shape_type {
    PHY_SPHERE = 0,
    PHY_BOX,
    PHY_CAPSULE,
    PHY_CYLINDER,
    PHY_PLANE,
    PHY_MESH,
    PHY_CIRCLE,
    PHY_RECTANGLE
} phy_shape_type;

/* A description, centred on its origin, in metres. It is checked where it is used, and owns nothing: a collider takes
 * its own reference to the mesh. Capsules and cylinders run along Y. */
typedef struct phy_shape {
    phy_shape_type type;
    phy_vec3 half_extents;
    float radius, half_height; /* a capsule's half_height leaves out its caps */
    phy_mesh *mesh;
} phy_shape;

PHY_API phy_shape phy_shape_sphere(float radius);
PHY_API phy_shape phy_shape_box(phy_vec3 half_extents);
PHY_API phy_shape phy_shape_capsule(float radius, float half_height);
PHY_API phy_shape phy_shape_cylinder(float radius, float half_height);
PHY_API phy_shape phy_shape_plane(void); /* solid below local y = 0 */
PHY_API phy_shape phy_shape_mesh(phy_mesh *mesh);

/* 2D shapes, for 2D worlds: these two, and the meshes of phy_mesh_create_polygon and phy_mesh_create_chain. They lie in
 * the plane z = 0 and have no thickness. Their mass is their area times the density, and queries ignore Z, but for a
 * ray that is aimed through the plane. */
PHY_API phy_shape phy_shape_circle(float radius);
PHY_API phy_shape phy_shape_rectangle(phy_vec2 half_extents);

/* False for a shape that is not valid. */
PHY_API bool phy_shape_is_2d(phy_shape shape);

/* "sphere", "box" ...; NULL for a value that is no type. */
PHY_API const char *phy_shape_type_name(phy_shape_type type);

/* How two materials' values make the pair's. Where they ask for different rules, the one that comes first among
 * average, minimum, maximum and product is used, and the default only if both ask for it. */
typedef enum phy_combine {
    PHY_COMBINE_DEFAULT = 0, /* the geometric mean of friction; the larger restitution */
    PHY_COMBINE_AVERAGE,
    PHY_COMBINE_MINIMUM,
    PHY_COMBINE_MAXIMUM,
    PHY_COMBINE_PRODUCT
} phy_combine;

typedef struct phy_material {
    float friction;    /* 0.5; Coulomb's coefficient, not negative */
    float restitution; /* 0; from 0 to 1. An impact that gravity could make in two steps does not bounce */
    float density;     /* 1000 kg/m^3, or kg/m^2 for a 2D shape; not negative */
    phy_combine friction_combine, restitution_combine;
    uint32_t surface; /* 0; the game's own number, reported by hits and contacts */
    /* 0. Rolling meets a torque of up to this times the normal force times the smaller collider's rolling radius, so a
     * value of tan(slope) holds a ball on that slope. A pair uses the larger value. */
    float rolling_resistance;
    /* 0. In m/s and the collider's axes: a conveyor belt. Only its part along the surface acts. */
    phy_vec3 surface_velocity;
} phy_material;

/* The values that the comments above give. */
PHY_API phy_material phy_material_default(void);

/* Collision layers, one to a bit. Two colliders collide if (a.membership & b.mask) && (b.membership & a.mask). Bit 31
 * stands for layers 31 to 63 together, so ~0u is every layer. */
typedef struct phy_filter {
    uint32_t membership, mask;
} phy_filter;

/* The same, with a bit for each of the 64 layers. A def has one of each kind, and each field of its wide filter that is
 * not 0 takes the place of the other's. */
typedef struct phy_wide_filter {
    uint64_t membership, mask;
} phy_wide_filter;

#define PHY_LAYER(index) ((uint64_t)1 << (index)) /* from 0 to 63 */

static inline uint64_t phy_layers_widen(uint32_t layers) {
    return (layers >> 31) != 0 ? layers | ~(uint64_t)UINT32_MAX : layers;
}

/* The layers that a def's two filters come to. */
static inline phy_wide_filter phy_filter_widen(phy_filter filter, phy_wide_filter wide) {
    wide.membership = wide.membership != 0 ? wide.membership : phy_layers_widen(filter.membership);
    wide.mask = wide.mask != 0 ? wide.mask : phy_layers_widen(filter.mask);
    return wide;
}

#ifdef __cplusplus
}
#endif
#endif
