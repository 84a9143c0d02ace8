/* The geometry that the core lends to a backend: mesh data, bounds, contacts, time of impact and a bounds tree.
 *
 * Shapes are those that the core has validated and scaled. Every function but the tree's is pure: it keeps no state,
 * allocates nothing, cannot fail, may run on any thread and gives the same bits for the same arguments. Results are in
 * the frame of the poses. Far from the origin, subtract one body's position from both poses to keep their precision.
 * "Concave" below means a triangle mesh or a heightfield. Lengths are in metres. */
#ifndef PHYSICS_BACKEND_GEOMETRY_H
#define PHYSICS_BACKEND_GEOMETRY_H

#include <physics/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A flat side of a hull: the points x with dot(normal, x) = offset. */
typedef struct phy_hull_face {
    phy_vec3 normal; /* outward, of unit length */
    float offset;
    uint32_t first_corner, corner_count; /* its run of the hull's corners */
} phy_hull_face;

/* A convex polyhedron in its mesh's frame. The arrays belong to the mesh. */
typedef struct phy_hull {
    const phy_vec3 *vertices;
    const phy_hull_face *faces;
    const uint32_t *corners; /* vertex indices, face after face, anticlockwise from outside */
    /* Vertex v has the links first_link[v] up to first_link[v + 1]: one for each edge that leaves it. */
    const uint32_t *first_link;
    const uint32_t *link_vertices; /* where the edge ends */
    const uint32_t *link_faces;    /* the face on its left */
    uint32_t vertex_count, face_count;
    phy_vec3 center; /* of volume */
    phy_aabb bounds;
} phy_hull;

/* A triangle of a concave mesh, in the mesh's frame. */
typedef struct phy_triangle {
    phy_vec3 corners[3];
    uint32_t index;               /* as the mesh's author numbers it */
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
    uint32_t feature;  /* the same from step to step while the same corners and edges meet */
    uint32_t triangle; /* of a concave shape; otherwise 0 */
} phy_manifold_point;

/* A patch of contact with one normal and one material. */
typedef struct phy_manifold {
    phy_vec3 normal; /* from a to b */
    uint32_t point_count;
    const phy_material *material; /* the concave shape's own; NULL where its collider's applies */
    phy_manifold_point points[PHY_MANIFOLD_POINTS];
} phy_manifold;

/* Where the search between two convex shapes last ended. It starts as zeros, and must be zeroed again when either shape
 * changes. Results depend on it slightly, so a backend that replays exactly must save it. */
typedef struct phy_contact_hint {
    phy_vec3 normal;
    uint32_t point_count; /* of each of the next two that are in use */
    phy_vec3 on_a[3], on_b[3];
} phy_contact_hint;

/* Steady motion from time 0 to time 1: a point of the shape moves in a line while the shape turns about it. */
typedef struct phy_motion {
    phy_pose start;
    phy_vec3 pivot;       /* where that point is at time 0, in the frame of `start`'s position: the centre of mass */
    phy_vec3 translation; /* linear velocity * dt */
    phy_vec3 rotation;    /* angular velocity * dt, in radians */
} phy_motion;

typedef struct phy_impact {
    float time;             /* 0 to 1 */
    phy_vec3 point, normal; /* at that time; the normal points from a to b */
    uint32_t triangle;
    const phy_material *material; /* as in a manifold */
} phy_impact;

/* A tree of boxes, each a leaf with a caller's tag. A leaf's number lasts until it is removed. */
typedef struct phy_tree phy_tree;

/* Returns false to stop. It must not change the tree. */
typedef bool (*phy_tree_fn)(uint32_t tag, void *context);

typedef struct phy_geometry_services {
    phy_mesh_type (*mesh_type)(const phy_mesh *mesh);
    /* Equal for meshes with equal contents. */
    uint64_t (*mesh_hash)(const phy_mesh *mesh);
    /* The hulls of a hull (one) or a hull set, and their count; none for a concave mesh. */
    const phy_hull *(*mesh_hulls)(const phy_mesh *mesh, uint32_t *count);
    /* Visits the triangles of a concave mesh whose bounds meet a box in the mesh's frame, except those with no area. */
    void (*mesh_triangles)(const phy_mesh *mesh, phy_aabb box, phy_triangle_fn visit, void *context);

    /* The box around a shape. That of a plane, and the underside of a heightfield's, reaches to about 1e12. */
    phy_aabb (*bounds)(const phy_shape *shape, phy_pose pose);
    /* The radius of a ball that fits in a convex shape, or in each hull of a set; 0 for other shapes. */
    float (*inner_radius)(const phy_shape *shape);

    /* Stores the patches where two shapes are at most `margin` apart, and returns their count. Two convex shapes, or
     * one and a plane, give at most one. Hull sets and concave shapes give the nearest `capacity`, with no contact
     * against a seam between triangles. Planes and concave shapes do not meet each other. */
    uint32_t (*collide)(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                        phy_manifold *manifolds, uint32_t capacity);

    /* Finds the first time at which two moving shapes touch. A touch is passed over if the rest of the motion presses
     * it no deeper than `graze`, so that sliding and resting are not impacts; a few millimetres suit. Shapes that start
     * in overlap and press more than `graze` further meet at time 0. */
    bool (*time_of_impact)(const phy_shape *a, const phy_motion *motion_a, const phy_shape *b,
                           const phy_motion *motion_b, float graze, phy_impact *impact);

    /* An empty tree, or NULL when out of memory. The allocator is copied and may be NULL. */
    phy_tree *(*tree_create)(const phy_allocator *allocator);
    void (*tree_destroy)(phy_tree *tree);
    /* Makes room for this many leaves in all; false when out of memory. No other call on a tree allocates. */
    bool (*tree_reserve)(phy_tree *tree, uint32_t leaf_count);
    /* Adds a leaf in reserved room, and returns its number. */
    uint32_t (*tree_insert)(phy_tree *tree, phy_aabb box, uint32_t tag);
    void (*tree_remove)(phy_tree *tree, uint32_t leaf);
    /* Gives a leaf a new box and a new place. Boxes are kept as given: pad them to move them less often. */
    void (*tree_move)(phy_tree *tree, uint32_t leaf, phy_aabb box);
    /* Only sets a leaf's box: cheaper when most leaves move. Call tree_rebuild before the next query. */
    void (*tree_set_box)(phy_tree *tree, uint32_t leaf, phy_aabb box);
    void (*tree_rebuild)(phy_tree *tree);
    phy_aabb (*tree_box)(const phy_tree *tree, uint32_t leaf);
    /* Visits the leaves that meet a box, in an order that depends on the tree's history. Queries may run together. */
    void (*tree_query)(const phy_tree *tree, phy_aabb box, phy_tree_fn visit, void *context);

    /* `collide`, for a pair that is asked about in every step. With a hint, which it updates, two convex shapes that
     * have moved little take about half the time; a shallow overlap then keeps to the way out that it had, even if
     * another has become shorter. The hint may be NULL. */
    uint32_t (*collide_again)(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                              float margin, phy_contact_hint *hint, phy_manifold *manifolds, uint32_t capacity);

    /* The vertices, indices, heights and materials of a mesh, as phy_mesh_definition gives them, for an engine that
     * builds a shape of its own. The def and its arrays belong to the mesh. */
    const phy_mesh_def *(*mesh_definition)(const phy_mesh *mesh);
} phy_geometry_services;

#ifdef __cplusplus
}
#endif
#endif
