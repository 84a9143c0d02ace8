/* Debug drawing for any renderer: the world hands its shapes and lines to callbacks, in world space and metres. */
#ifndef PHYSICS_DEBUG_DRAW_H
#define PHYSICS_DEBUG_DRAW_H

#include <physics/body.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phy_draw_layer {
    PHY_DRAW_SHAPES = 1,    /* every collider of an enabled body; a chain comes as lines too */
    PHY_DRAW_ROPES = 2,     /* the span of each distance or pulley joint */
    PHY_DRAW_JOINTS = 4,    /* each enabled joint's axis, and the arms from its frames to its bodies */
    PHY_DRAW_LIMITS = 8,    /* arcs, cones and ranges, each with a mark where its coordinate is now */
    PHY_DRAW_CONTACTS = 16, /* the normal where each pair of colliders presses hardest */
    PHY_DRAW_BOUNDS = 32,   /* the box around each collider but a plane */
    PHY_DRAW_ALL = 63
} phy_draw_layer;

typedef struct phy_drawn_shape {
    phy_shape shape; /* its mesh belongs to the collider; retain it to key a cache by its address */
    phy_pose pose;
    phy_collider collider;
    phy_body body;
    phy_body_type body_type;
    bool is_asleep; /* of a dynamic body */
    bool is_trigger;
} phy_drawn_shape;

/* Callbacks may use getters and queries, and must change nothing. */
typedef struct phy_debug_draw_def {
    uint32_t size;
    uint32_t layers;   /* PHY_DRAW_*; shapes and ropes */
    float marker_size; /* 0.2 m: the length of axes and normals, and the radius of arcs */
    bool interpolate;  /* true: draw bodies at phy_body_interpolated_pose */
    void (*shape)(const phy_drawn_shape *drawn, void *context);                    /* NULL: no shapes */
    void (*line)(phy_vec3 from, phy_vec3 to, phy_draw_layer layer, void *context); /* NULL: no lines */
    void *context;
    /* Infinite. Only the colliders and lines whose bounds meet this box are drawn. Colliders are found where the last
     * step left them, so with `interpolate` leave a step's travel to spare. */
    phy_aabb bounds;
} phy_debug_draw_def;

/* Fills the first `size` bytes of a def with its defaults. Call phy_debug_draw_def_default instead. */
PHY_API void phy_debug_draw_def_init(phy_debug_draw_def *def, size_t size);

static inline phy_debug_draw_def phy_debug_draw_def_default(void) {
    phy_debug_draw_def def;
    phy_debug_draw_def_init(&def, sizeof def);
    return def;
}

/* Calls the def's callbacks for the layers that it asks for. It borrows a list of handles from the world's allocator,
 * so it can fail with PHY_ERROR_OUT_OF_MEMORY, as well as PHY_ERROR_INVALID for a bad def. It clears this thread's
 * error, as a query does. */
PHY_API phy_status phy_world_debug_draw(const phy_world *world, const phy_debug_draw_def *def);

/* In the shape's own frame, and anticlockwise from outside. A triangle mesh keeps its author's winding. */
typedef struct phy_drawn_triangle {
    phy_vec3 corners[3];
    phy_vec3 normals[3]; /* of unit length; smooth over round sides */
} phy_drawn_triangle;

/* Returns how many triangles a shape's surface takes, and stores the first `capacity`. A circle gets `segments` sides:
 * a multiple of 4, from 4 to 1024. A plane is the square from -1 to 1 m, to be scaled at will. A mesh's triangles keep
 * their indices. A 2D shape's lie in its plane and face +Z, and a chain's have no area. Fails, with 0 and
 * PHY_ERROR_INVALID, for a bad shape or count. */
PHY_API size_t phy_shape_triangulate(phy_shape shape, int segments, phy_drawn_triangle *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
