/* The geometry that the core offers a backend: mesh data, bounds, contact manifolds, time of impact and a dynamic
 * AABB tree.
 *
 * Pass shapes from the scene, which the core has validated and scaled. Every function but the tree's is pure: it
 * keeps no state, allocates nothing, cannot fail, may run on any thread and gives the same bits for the same
 * arguments. Results are in the frame of the poses. Far from the origin, subtract one body's position from both
 * poses to keep their precision. "Concave" below means a triangle mesh or a heightfield. Lengths are in metres. */
#ifndef PHYSICS_BACKEND_GEOMETRY_H
#define PHYSICS_BACKEND_GEOMETRY_H

#include <physics/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A face of a hull, in the plane dot(normal, x) = offset. */
typedef struct phy_hull_face {
    phy_vec3 normal; /* outward, of unit length */
    float offset;
    uint32_t first_corner, corner_count; /* its range in the hull's `corners` */
} phy_hull_face;

/* A convex polyhedron in its mesh's frame. The arrays belong to the mesh. */
typedef struct phy_hull {
    const phy_vec3 *vertices;
    const phy_hull_face *faces;
    const uint32_t *corners; /* vertex indices, face after face, anticlockwise from outside */
    /* Adjacency. A link is an edge that leaves a vertex. Those of vertex v are first_link[v] up to, but not
     * including, first_link[v + 1]. */
    const uint32_t *first_link;
    const uint32_t *link_vertices; /* where the edge ends */
    const uint32_t *link_faces;    /* the face on its left */
    uint32_t vertex_count, face_count;
    phy_vec3 center; /* of volume */
    phy_aabb bounds;
    /* For each face, the polygon that contacts should use in its place: its outline together with those of the faces
     * that are nearly in its plane, as rounded vertices leave them. Its range is in `contact_corners`. */
    const phy_hull_face *contact_faces;
    const uint32_t *contact_corners;
} phy_hull;

/* A triangle of a concave mesh, in the mesh's frame. */
typedef struct phy_triangle {
    phy_vec3 corners[3];
    uint32_t index;               /* its index in the def that the mesh was made from */
    const phy_material *material; /* the mesh's own; NULL where the collider's applies */
} phy_triangle;

/* Returns false to stop. */
typedef bool (*phy_triangle_fn)(const phy_triangle *triangle, void *context);

enum {
    PHY_MANIFOLD_POINTS = 4,
    PHY_MAX_MANIFOLDS = 8 /* the most that one call of `collide` gives */
};

typedef struct phy_manifold_point {
    phy_vec3 position; /* midway between the surfaces: a's is at position - normal * separation / 2 */
    float separation;  /* along the normal; negative in overlap */
    uint32_t feature;  /* an id for warm starting: the same while the same corners and edges meet */
    uint32_t triangle; /* of a concave shape; otherwise 0 */
} phy_manifold_point;

/* A contact manifold: up to four points that share one normal and one material. */
typedef struct phy_manifold {
    phy_vec3 normal; /* from a to b */
    uint32_t point_count;
    const phy_material *material; /* the concave shape's own; NULL where its collider's applies */
    phy_manifold_point points[PHY_MANIFOLD_POINTS];
} phy_manifold;

/* GJK's cached normal and simplex for two convex shapes, from which `collide_again` warm-starts. It starts as zeros,
 * and must be zeroed again when either shape changes. Results depend on it slightly, so a backend that replays
 * exactly must save it. */
typedef struct phy_contact_hint {
    phy_vec3 normal;
    uint32_t point_count; /* how many entries of on_a and on_b are in use */
    phy_vec3 on_a[3], on_b[3];
} phy_contact_hint;

/* Motion at constant velocity from time 0 to time 1: the pivot moves in a straight line while the shape rotates
 * about it. */
typedef struct phy_motion {
    phy_pose start;
    phy_vec3 pivot;       /* the centre of mass at time 0, in the same space as start.position */
    phy_vec3 translation; /* linear velocity * dt */
    phy_vec3 rotation;    /* angular velocity * dt, in radians */
} phy_motion;

typedef struct phy_impact {
    float time;             /* 0 to 1 */
    phy_vec3 point, normal; /* at that time; the normal points from a to b */
    uint32_t triangle;
    const phy_material *material; /* as in a manifold */
} phy_impact;

/* A dynamic AABB tree. Each leaf has a box and a caller's tag. A leaf's number stays valid until it is removed. */
typedef struct phy_tree phy_tree;

/* Returns false to stop. It must not change the tree. */
typedef bool (*phy_tree_fn)(uint32_t tag, void *context);

typedef struct phy_geometry_services {
    phy_mesh_type (*mesh_type)(const phy_mesh *mesh);
    /* Equal for meshes with equal contents. */
    uint64_t (*mesh_hash)(const phy_mesh *mesh);
    /* The hulls of a hull (one) or a hull set, and their count; none for a concave mesh. */
    const phy_hull *(*mesh_hulls)(const phy_mesh *mesh, uint32_t *count);
    /* Visits the triangles of a concave mesh whose bounds overlap a box in the mesh's frame, except those with no
     * area. */
    void (*mesh_triangles)(const phy_mesh *mesh, phy_aabb box, phy_triangle_fn visit, void *context);

    /* The AABB of a shape. Planes and heightfields are solid below, so theirs reach to about 1e12. */
    phy_aabb (*bounds)(const phy_shape *shape, phy_pose pose);
    /* The radius of a ball that fits in a convex shape, or in each hull of a set; 0 for other shapes. */
    float (*inner_radius)(const phy_shape *shape);

    /* The narrow phase. Stores the contact manifolds where two shapes are at most `margin` apart, and returns their
     * count. Points with a positive separation serve as speculative contacts. Two convex shapes, or one and a plane,
     * give at most one manifold. Hull sets and concave shapes give the nearest `capacity`, with no ghost collisions
     * on a mesh's internal edges. Planes and concave shapes do not collide with each other. */
    uint32_t (*collide)(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                        phy_manifold *manifolds, uint32_t capacity);

    /* Finds the first time at which two moving shapes touch, and returns false if there is none. A touch is ignored
     * if the rest of the motion presses it no deeper than `graze`, so that resting, and sliding onto the next tile, are
     * not impacts; a few millimetres is a good value. Shapes that start in overlap, and press more than `graze`
     * further, have an impact at time 0. */
    bool (*time_of_impact)(const phy_shape *a, const phy_motion *motion_a, const phy_shape *b,
                           const phy_motion *motion_b, float graze, phy_impact *impact);

    /* An empty tree, or NULL when out of memory. The allocator is copied and may be NULL. */
    phy_tree *(*tree_create)(const phy_allocator *allocator);
    void (*tree_destroy)(phy_tree *tree);
    /* Makes room for this many leaves in all; false when out of memory. No other call on a tree allocates. */
    bool (*tree_reserve)(phy_tree *tree, uint32_t leaf_count);
    /* Adds a leaf, for which tree_reserve must have made room, and returns its number. */
    uint32_t (*tree_insert)(phy_tree *tree, phy_aabb box, uint32_t tag);
    void (*tree_remove)(phy_tree *tree, uint32_t leaf);
    /* Gives a leaf a new box and reinserts it. The tree adds no margin: pass fat boxes to move them less often. */
    void (*tree_move)(phy_tree *tree, uint32_t leaf, phy_aabb box);
    /* Only sets a leaf's box: cheaper when most leaves move. Call tree_rebuild before the next query. */
    void (*tree_set_box)(phy_tree *tree, uint32_t leaf, phy_aabb box);
    void (*tree_rebuild)(phy_tree *tree);
    phy_aabb (*tree_box)(const phy_tree *tree, uint32_t leaf);
    /* Visits the leaves that overlap a box, in an order that depends on the tree's history. Several threads may
     * query at once. */
    void (*tree_query)(const phy_tree *tree, phy_aabb box, phy_tree_fn visit, void *context);

    /* `collide` with a warm start, for a pair that is tested in every step. With a hint, which it updates, two
     * convex shapes that have moved little take about half the time. A shallow overlap then keeps its last normal,
     * even if another direction has become a shorter way out. The hint may be NULL. */
    uint32_t (*collide_again)(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                              float margin, phy_contact_hint *hint, phy_manifold *manifolds, uint32_t capacity);

    /* The vertices, indices, heights and materials of a mesh, as phy_mesh_definition gives them, for an engine that
     * builds a shape of its own. A polygon is hulls here and everywhere in this table, and a chain triangles. The def
     * and its arrays belong to the mesh. */
    const phy_mesh_def *(*mesh_definition)(const phy_mesh *mesh);

    /* `collide` for shapes that cannot move along Z. Convex pieces that overlap are given the shortest way out in the
     * XY plane. */
    uint32_t (*collide_in_plane)(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                                 phy_manifold *manifolds, uint32_t capacity);
} phy_geometry_services;

#ifdef __cplusplus
}
#endif
#endif
