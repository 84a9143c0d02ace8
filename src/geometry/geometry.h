/* What the rest of the core uses of geometry. Nothing here knows a world.
 *
 * Shapes must have passed phyi_check_shape, rotations and directions have unit length, and numbers are finite unless a
 * comment allows infinity. Only the functions that return a status or a mesh can fail or allocate, and they record the
 * error with phyi_fail. All are reentrant. */
#ifndef PHYSICS_GEOMETRY_GEOMETRY_H
#define PHYSICS_GEOMETRY_GEOMETRY_H

#include <physics/backend/geometry.h>

/* The table that backends get. Its members are the functions of the same names below and in tree.h. */
extern const phy_geometry_services phyi_geometry_services;

/* Meshes. */

phy_mesh_type phyi_mesh_type(const phy_mesh *mesh);
const phy_mesh_def *phyi_mesh_definition(const phy_mesh *mesh);
uint64_t phyi_mesh_hash(const phy_mesh *mesh);
const phy_hull *phyi_mesh_hulls(const phy_mesh *mesh, uint32_t *count);
void phyi_mesh_triangles(const phy_mesh *mesh, phy_aabb box, phy_triangle_fn visit, void *context);

/* A triangle's own material, or NULL where the collider's applies. */
const phy_material *phyi_mesh_material(const phy_mesh *mesh, uint32_t triangle);

/* A new reference to the mesh stretched by positive factors: to the mesh itself if they are all 1. */
phy_mesh *phyi_mesh_scaled(phy_mesh *mesh, phy_vec3 scale);

/* The mesh as little-endian bytes with a version and no checksum, for a larger image that has its own. */
size_t phyi_mesh_encoded_size(const phy_mesh *mesh);
void phyi_mesh_encode(const phy_mesh *mesh, void *bytes);
/* Reads exactly `size` untrusted bytes. Fails with PHY_ERROR_FORMAT or PHY_ERROR_OUT_OF_MEMORY. */
phy_mesh *phyi_mesh_decode(const void *bytes, size_t size, const phy_allocator *allocator);

/* Shapes. */

enum {
    PHYI_REASON_SIZE = 160
};

/* Whether a shape is well formed. If not, `reason` gets the value and the rule, for the caller to name the object. */
bool phyi_material_check(const phy_material *material, char reason[PHYI_REASON_SIZE]);

/* Whether a shape is a bounded solid, which a dynamic body or a query can use: not a plane, triangles or heightfield.
 */
bool phyi_shape_has_volume(const phy_shape *shape);

/* "sphere", "convex hull", "triangle mesh" ... */
const char *phyi_shape_name(const phy_shape *shape);

/* The box around all that a shape contains: planes and the undersides of heightfields reach to about 1e12. */
phy_aabb phyi_shape_bounds(const phy_shape *shape, phy_pose pose);
/* The same, but a heightfield's stops at its lowest point. */
phy_aabb phyi_shape_surface_bounds(const phy_shape *shape, phy_pose pose);
float phyi_shape_inner_radius(const phy_shape *shape);

/* Mass. */

typedef struct phyi_mass {
    double mass;
    double center[3];
    double inertia[3][3]; /* about the centre */
} phyi_mass;

/* The mass properties of a posed shape, in the frame of the pose; zero for a shape with no volume. At a density of 1
 * the mass is the volume. */
phyi_mass phyi_shape_mass(const phy_shape *shape, phy_pose pose, double density);

/* Adds a part to a total, which starts zeroed. */
void phyi_mass_add(phyi_mass *total, const phyi_mass *part);

/* Finds the moments and the rotation R with inertia = R diag(moments) R^T. A diagonal tensor gives the identity. */
void phyi_mass_principal_axes(const phyi_mass *mass, phy_vec3 *moments, phy_quat *rotation);

/* Queries. Results are in the frame of the poses. */

typedef struct phyi_cast_hit {
    phy_vec3 point, normal; /* on the target; the normal faces what was cast */
    float distance;
    uint32_t triangle;
} phyi_cast_hit;

/* The first hit within max_distance, which may be infinite. A ray that starts inside a solid misses it. */
bool phyi_shape_ray(const phy_shape *target, phy_pose pose, phy_vec3 origin, phy_vec3 direction, float max_distance,
                    phyi_cast_hit *hit);

/* The first touch of a shape with volume that moves in a line. Overlap at the start is a hit at distance 0, whose
 * normal is the way out. Exact touch at the start is a hit only if the shape moves inward. max_distance may be
 * infinite. */
bool phyi_shape_sweep(const phy_shape *target, phy_pose pose, const phy_shape *moving, phy_pose start,
                      phy_vec3 direction, float max_distance, phyi_cast_hit *hit);

typedef struct phyi_proximity {
    phy_vec3 point_a, point_b;
    phy_vec3 normal;  /* from a to b */
    float separation; /* negative in overlap: the depth in the deepest triangle or hull */
    uint32_t triangle;
} phyi_proximity;

/* The nearest points of two shapes, if they are at most max_distance apart, which is not negative and may be infinite.
 * One of the shapes must have volume. */
bool phyi_shape_distance(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float max_distance,
                         phyi_proximity *nearest);

/* Whether two shapes overlap or touch. One of them must have volume. */
bool phyi_shape_overlap(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b);

bool phyi_shape_contains(const phy_shape *shape, phy_pose pose, phy_vec3 point);

/* The point of the shape nearest to `point`: itself, if the shape contains it. */
phy_vec3 phyi_shape_closest_point(const phy_shape *shape, phy_pose pose, phy_vec3 point);

/* Contacts, as <physics/backend/geometry.h> describes them. */

uint32_t phyi_collide(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                      phy_manifold *manifolds, uint32_t capacity);
uint32_t phyi_collide_again(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                            float margin, phy_contact_hint *hint, phy_manifold *manifolds, uint32_t capacity);
bool phyi_time_of_impact(const phy_shape *a, const phy_motion *motion_a, const phy_shape *b, const phy_motion *motion_b,
                         float graze, phy_impact *impact);

#endif
