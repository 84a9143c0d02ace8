#include "require.h"

#include "scene.h"

phy_capabilities declared(void) {
    return phy_backend_capabilities(subject().backend, subject().options);
}

static void expect_requirement_refused(phy_capabilities required) {
    phy_world_def def = world_def();
    def.required = required;
    expect_failure(phy_world_create(&def) == NULL, PHY_ERROR_UNSUPPORTED);
    expect_message(phy_backend_name(subject().backend));
}

static void expect_body_refused(const phy_body_def *def) {
    expect_failure(phy_body_create(make_world(), def).id == 0, PHY_ERROR_UNSUPPORTED);
}

static void expect_collider_refused(const phy_collider_def *def) {
    phy_world *world = phy_shape_is_2d(def->shape) ? make_flat_world() : make_world();
    const phy_body body = add_bare_body(world, PHY_STATIC, phy_vec3_zero());
    expect_failure(phy_collider_create(world, body, def).id == 0, PHY_ERROR_UNSUPPORTED);
}

/* A valid def of the type, from the world or between new bodies. */
static phy_joint_def example_joint(phy_world *world, phy_joint_type type) {
    const phy_body a = add_bare_body(world, PHY_DYNAMIC, vec(0, 0, 0));
    const phy_body b = add_bare_body(world, PHY_DYNAMIC, vec(1, 0, 0));
    if (type == PHY_GEAR) {
        const phy_joint first = add_hinge(world, NO_BODY, a, vec(0, 0, 0), Z_AXIS);
        return phy_joint_def_gear(world, first, add_hinge(world, NO_BODY, b, vec(1, 0, 0), Z_AXIS), 1);
    }
    if (type == PHY_TENDON) {
        return phy_joint_def_tendon(&(phy_tendon_term){add_hinge(world, a, b, vec(0, 0, 0), Z_AXIS), 1}, 1);
    }
    return joint_between(world, type, a, b);
}

static void expect_joint_feature_refused(uint64_t feature) {
    require_joint(PHY_REVOLUTE);
    phy_world *world = make_world();
    phy_joint_def def = example_joint(world, PHY_REVOLUTE);
    const phy_joint first = phy_joint_create(world, &def);
    if (feature == PHY_FEATURE_DRIVES || feature == PHY_FEATURE_ACCELERATION_DRIVES) {
        phy_drive_def drive = phy_drive_def_default();
        drive.model = feature == PHY_FEATURE_DRIVES ? PHY_DRIVE_FORCE : PHY_DRIVE_ACCELERATION;
        expect_status(phy_joint_set_drive(world, first, PHY_DOF_MAIN, &drive), PHY_ERROR_UNSUPPORTED);
    } else if (feature == PHY_FEATURE_JOINT_FRICTION) {
        expect_status(phy_joint_set_friction(world, first, PHY_DOF_MAIN, 1), PHY_ERROR_UNSUPPORTED);
    } else if (feature == PHY_FEATURE_SOFT_LIMITS) {
        expect_status(phy_joint_set_limit_spring(world, first, PHY_DOF_MAIN, (phy_spring){1, 1}),
                      PHY_ERROR_UNSUPPORTED);
    } else if (feature == PHY_FEATURE_ARMATURE) {
        expect_status(phy_joint_set_armature(world, first, 1), PHY_ERROR_UNSUPPORTED);
    } else if (feature == PHY_FEATURE_JOINT_REACTIONS) {
        expect_status(phy_joint_set_break_thresholds(world, first, 1, 1), PHY_ERROR_UNSUPPORTED);
    } else { /* a second joint between the same bodies closes a loop */
        expect_failure(phy_joint_create(world, &def).id == 0, PHY_ERROR_UNSUPPORTED);
    }
}

static void expect_use_refused(uint64_t feature) {
    phy_world_def flat = world_def();
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    phy_collider_def collider = phy_collider_def_default(phy_shape_sphere(1));
    switch (feature) {
    case PHY_FEATURE_2D:
        flat.dimension = PHY_2D;
        expect_failure(phy_world_create(&flat) == NULL, PHY_ERROR_UNSUPPORTED);
        break;
    case PHY_FEATURE_CCD:
        body.ccd = true;
        expect_body_refused(&body);
        break;
    case PHY_FEATURE_AXIS_LOCKS:
        body.locks = PHY_LOCK_X;
        expect_body_refused(&body);
        break;
    case PHY_FEATURE_CONCAVE_MESHES:
        collider.shape = flat_mesh(1, 1);
        expect_collider_refused(&collider);
        break;
    case PHY_FEATURE_SURFACES:
        collider.material.surface_velocity = X_AXIS;
        expect_collider_refused(&collider);
        break;
    case PHY_FEATURE_ROLLING_RESISTANCE:
        collider.material.rolling_resistance = 0.1f;
        expect_collider_refused(&collider);
        break;
    case PHY_FEATURE_CONTACT_CONTROL:
        collider.contact_control = PHY_CONTROL_PAIRS;
        expect_collider_refused(&collider);
        break;
    case PHY_FEATURE_ONE_WAY:
        collider.one_way = Y_AXIS;
        expect_collider_refused(&collider);
        break;
    case PHY_FEATURE_DRIVES:
    case PHY_FEATURE_ACCELERATION_DRIVES:
    case PHY_FEATURE_JOINT_FRICTION:
    case PHY_FEATURE_SOFT_LIMITS:
    case PHY_FEATURE_JOINT_REACTIONS:
    case PHY_FEATURE_JOINT_LOOPS:
    case PHY_FEATURE_ARMATURE:
        expect_joint_feature_refused(feature);
        break;
    default: /* sleep, threads, exact snapshots and the allocator are asked for only by requiring them */
        break;
    }
}

void require_feature(uint64_t features) {
    const uint64_t lacking = features & ~declared().features;
    if (lacking != 0) {
        const uint64_t feature = lacking & (~lacking + 1); /* the lowest bit */
        expect_requirement_refused((phy_capabilities){.features = feature});
        expect_use_refused(feature);
        trial_end_refused();
    }
}

void require_shape(phy_shape_type type) {
    if (!(declared().shapes & (1u << type))) {
        const phy_shape examples[] = {
            [PHY_SPHERE] = phy_shape_sphere(1),      [PHY_BOX] = cube(1),
            [PHY_CAPSULE] = phy_shape_capsule(1, 1), [PHY_CYLINDER] = phy_shape_cylinder(1, 1),
            [PHY_PLANE] = phy_shape_plane(),         [PHY_MESH] = prism_hull(1, 1, 4),
            [PHY_CIRCLE] = phy_shape_circle(1),      [PHY_RECTANGLE] = phy_shape_rectangle((phy_vec2){1, 1})};
        const phy_collider_def def = phy_collider_def_default(examples[type]);
        expect_requirement_refused((phy_capabilities){.shapes = 1u << type});
        expect_collider_refused(&def);
        trial_end_refused();
    }
}

void require_joint(phy_joint_type type) {
    if (!(declared().joints & (1u << type))) {
        expect_requirement_refused((phy_capabilities){.joints = 1u << type});
        phy_world *world = make_world();
        const phy_joint_def def = example_joint(world, type);
        expect_failure(phy_joint_create(world, &def).id == 0, PHY_ERROR_UNSUPPORTED);
        trial_end_refused();
    }
}

void require_determinism(phy_determinism determinism) {
    if (declared().determinism < determinism) {
        expect_requirement_refused((phy_capabilities){.determinism = determinism});
        trial_end_refused();
    }
}

void require_accuracy(phy_accuracy accuracy) {
    if (declared().accuracy < accuracy) {
        expect_requirement_refused((phy_capabilities){.accuracy = accuracy});
        trial_end_refused();
    }
}
