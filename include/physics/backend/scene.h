/* The scene as a backend sees it: the core's own store, as arrays of records that it may read during any call.
 *
 * An object's place in its array is its slot. Slots are small, dense and reused; they are the same in every replay, so
 * results may depend on them. Everything here has been validated, scaled and checked against the backend's
 * capabilities. The arrays may move between calls.
 *
 * Later releases may add fields to the end of a record. So the arrays have a stride, and a backend that reads them with
 * phy_scene_body_at and its like goes on working without being compiled again. */
#ifndef PHYSICS_BACKEND_SCENE_H
#define PHYSICS_BACKEND_SCENE_H

#include <physics/body.h>
#include <physics/collider.h>
#include <physics/joint.h>
#include <physics/math.h>
#include <physics/world.h>

#define PHY_NO_SLOT UINT32_MAX /* the end of a list; as a joint's body, the world */

/* The rules of contact that every backend keeps. */
#define PHY_PUSH_OUT_SPEED 3.0f   /* m/s: the fastest that overlapping bodies are eased apart */
#define PHY_SLEEP_SPEED 0.05f     /* m/s: nothing faster falls asleep at the default thresholds */
#define PHY_TOUCH_DISTANCE 0.001f /* m: colliders this near start to touch */
#define PHY_PART_DISTANCE 0.005f  /* m: and this far apart stop */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_body_state {
    phy_pose pose;                              /* of the origin */
    phy_vec3 linear_velocity, angular_velocity; /* of the centre of mass, in world axes */
} phy_body_state;

typedef struct phy_scene_body {
    uint64_t id; /* 0 in a free slot */
    phy_body_state state;
    phy_body_type type;
    bool active; /* exists and is enabled; a backend ignores the others */
    bool awake;  /* only a dynamic body is */
    bool allow_sleep;
    bool ccd;
    uint32_t locks; /* with those of a 2D world */
    phy_mass_properties mass;
    float linear_damping, angular_damping, gravity_scale;
    float max_linear_speed, max_angular_speed;
    uint32_t first_collider;
    uint32_t excluded_count; /* how many bodies it does not collide with, by a joint or by request */
} phy_scene_body;

typedef struct phy_scene_collider {
    uint64_t id;
    uint32_t body;
    uint32_t next; /* the body's next collider, which need not be active */
    bool active;   /* exists, is not a trigger, and its body is active */
    phy_shape
        shape; /* never a 2D one: those come as spheres, boxes, hulls and triangles that reach to both sides of z = 0 */
    phy_pose pose; /* in the body's frame */
    phy_material material;
    phy_wide_filter filter;
    phy_vec3 one_way; /* zero, or of unit length */
    int32_t group;
    uint32_t contact_control; /* PHY_CONTROL_* */
} phy_scene_collider;

/* What acts on one coordinate of a joint. */
typedef struct phy_scene_axis {
    phy_range limits;        /* equal: locked; either may be infinite */
    phy_spring limit_spring; /* zero: hard */
    float friction;
    bool driven;
    phy_drive_model model;
    float stiffness, damping, max_force, max_velocity;
    phy_drive_target target; /* for an angle that counts no turns, the short way to it applies */
} phy_scene_axis;

typedef struct phy_scene_term {
    uint32_t joint; /* revolute or prismatic */
    float coefficient;
} phy_scene_term;

/* Fixed, revolute, prismatic, spherical and generic joints are all described by axes X to RZ, with the coordinates that
 * the type lacks locked at 0: a revolute joint's own is RX and a prismatic one's is X. Distance, pulley and gear joints
 * and tendons use MAIN alone, a gear's being locked at its starting value. The axes that a joint does not use are free.
 */
typedef struct phy_scene_joint {
    uint64_t id;
    phy_joint_type type;
    bool active;             /* exists and is enabled, as are its bodies and the joints of a gear or tendon */
    uint32_t body_a, body_b; /* either may be of any type; body_a may be the world */
    phy_pose frame_a, frame_b;
    phy_scene_axis axes[PHY_DOF_COUNT];
    float swing_limit; /* infinite for none */
    phy_spring swing_spring;
    phy_vec3 wheel_a, wheel_b;
    uint32_t joint_a, joint_b; /* a gear's; its bodies are their body_b, and may be one and the same */
    float ratio;
    double angle; /* a revolute joint's, with its whole turns, at the poses in the store; the core keeps count */
    /* N and N m; infinite for never. The core breaks the joint after a step in which its reported reaction is greater.
     * A backend may use them to pass on no more than that. */
    float break_force, break_torque;
    /* Inertia on the one coordinate of a revolute joint, prismatic joint or tendon: with that coordinate's Jacobian row
     * J, the mass matrix gains armature * J^T J. */
    float armature;
    /* A tendon's; others have none. It acts on both bodies of each term's joint, which are all one island. Its body_a
     * and body_b are both the body_b of its first joint, and its frames are the identity. */
    uint32_t term_count;
    phy_scene_term terms[PHY_MAX_TENDON_TERMS];
} phy_scene_joint;

typedef struct phy_scene_records {
    const void *first;
    size_t stride; /* bytes from one record to the next */
} phy_scene_records;

typedef struct phy_contact_control phy_contact_control; /* in <physics/backend.h> */

typedef struct phy_scene {
    phy_scene_records bodies, colliders, joints;
    uint32_t body_slots, collider_slots, joint_slots; /* the arrays' lengths */
    phy_vec3 gravity;
    bool allow_sleep;
    /* Whether a joint or the game keeps two bodies from colliding. It may run on any thread. */
    bool (*excluded)(const struct phy_scene *scene, uint32_t body_a, uint32_t body_b);
    /* A body's name, or "". */
    const char *(*body_name)(const struct phy_scene *scene, uint32_t body);
    phy_sleep_thresholds sleep_thresholds;
    float min_bounce_speed;
    const phy_contact_control *control; /* NULL outside a step, and in one that has nothing to ask the game */
} phy_scene;

static inline const void *phy_scene_record_at(phy_scene_records records, uint32_t slot) {
    return (const char *)records.first + records.stride * slot;
}

static inline const phy_scene_body *phy_scene_body_at(const phy_scene *scene, uint32_t slot) {
    return (const phy_scene_body *)phy_scene_record_at(scene->bodies, slot);
}

static inline const phy_scene_collider *phy_scene_collider_at(const phy_scene *scene, uint32_t slot) {
    return (const phy_scene_collider *)phy_scene_record_at(scene->colliders, slot);
}

static inline const phy_scene_joint *phy_scene_joint_at(const phy_scene *scene, uint32_t slot) {
    return (const phy_scene_joint *)phy_scene_record_at(scene->joints, slot);
}

static inline bool phy_filters_meet(phy_filter a, phy_filter b) {
    return (a.membership & b.mask) != 0 && (b.membership & a.mask) != 0;
}

static inline bool phy_wide_filters_meet(phy_wide_filter a, phy_wide_filter b) {
    return (a.membership & b.mask) != 0 && (b.membership & a.mask) != 0;
}

/* Whether a collider meets another, or a query, that has this filter and group. */
static inline bool phy_collider_meets(const phy_scene_collider *collider, phy_wide_filter filter, int32_t group) {
    return group != 0 && group == collider->group ? group > 0 : phy_wide_filters_meet(collider->filter, filter);
}

/* Whether the game has a say in a pair's contact in this step. */
static inline bool phy_scene_is_controlled(const phy_scene *scene, uint32_t collider_a, uint32_t collider_b) {
    return scene->control && (phy_scene_collider_at(scene, collider_a)->contact_control |
                              phy_scene_collider_at(scene, collider_b)->contact_control) != 0;
}

/* Whether two active colliders collide. */
static inline bool phy_scene_collides(const phy_scene *scene, uint32_t collider_a, uint32_t collider_b) {
    const phy_scene_collider *a = phy_scene_collider_at(scene, collider_a),
                             *b = phy_scene_collider_at(scene, collider_b);
    const phy_scene_body *body_a = phy_scene_body_at(scene, a->body), *body_b = phy_scene_body_at(scene, b->body);
    return a->body != b->body && (body_a->type == PHY_DYNAMIC || body_b->type == PHY_DYNAMIC) &&
           phy_collider_meets(a, b->filter, b->group) &&
           (body_a->excluded_count == 0 || body_b->excluded_count == 0 || !scene->excluded(scene, a->body, b->body));
}

static inline float phy_combine_values(phy_combine rule_a, phy_combine rule_b, float a, float b, float by_default) {
    const bool a_decides = rule_b == PHY_COMBINE_DEFAULT || (rule_a != PHY_COMBINE_DEFAULT && rule_a < rule_b);
    switch (a_decides ? rule_a : rule_b) {
    case PHY_COMBINE_AVERAGE:
        return 0.5f * (a + b);
    case PHY_COMBINE_MINIMUM:
        return a < b ? a : b;
    case PHY_COMBINE_MAXIMUM:
        return a > b ? a : b;
    case PHY_COMBINE_PRODUCT:
        return a * b;
    case PHY_COMBINE_DEFAULT:
        break;
    }
    return by_default;
}

static inline float phy_pair_friction(const phy_material *a, const phy_material *b) {
    return phy_combine_values(a->friction_combine, b->friction_combine, a->friction, b->friction,
                              sqrtf(a->friction * b->friction));
}

static inline float phy_pair_restitution(const phy_material *a, const phy_material *b) {
    return phy_combine_values(a->restitution_combine, b->restitution_combine, a->restitution, b->restitution,
                              a->restitution > b->restitution ? a->restitution : b->restitution);
}

/* The slowest impact that bounces, in m/s. A slower one is resting contact: gravity could have made it in two steps, or
 * it is under `least`, the scene's min_bounce_speed. `pull` is the acceleration with which gravity closes the gap, and
 * `dt` the world's step. */
static inline float phy_bounce_speed(float least, float pull, float dt) {
    const float by_gravity = 2 * fabsf(pull) * dt;
    return by_gravity > least ? by_gravity : least;
}

/* The radius that a shape rolls on; infinite for one that is not round. */
static inline float phy_rolling_radius(const phy_shape *shape) {
    const bool round = shape->type == PHY_SPHERE || shape->type == PHY_CAPSULE || shape->type == PHY_CYLINDER;
    return round ? shape->radius : INFINITY;
}

/* The most torque that resists rolling, for each newton of normal force, in metres; 0 if neither shape is round. */
static inline float phy_pair_rolling_resistance(const phy_material *a, const phy_shape *shape_a, const phy_material *b,
                                                const phy_shape *shape_b) {
    const float radius_a = phy_rolling_radius(shape_a), radius_b = phy_rolling_radius(shape_b);
    const float radius = radius_a < radius_b ? radius_a : radius_b;
    const float larger = a->rolling_resistance > b->rolling_resistance ? a->rolling_resistance : b->rolling_resistance;
    return radius < INFINITY ? larger * radius : 0;
}

/* Whether a one-way collider stops another that is new to it. `side` is its one_way in world axes, and `normal` points
 * from it to the other. It does if the other comes from within 60 degrees of that side, and is not already more than
 * 2 cm inside. Once two overlap without being stopped they pass, until they are apart again. */
static inline bool phy_one_way_stops(phy_vec3 side, phy_vec3 normal, float separation) {
    return phy_vec3_dot(side, normal) > 0.5f && separation > -0.02f;
}

#ifdef __cplusplus
}
#endif
#endif
