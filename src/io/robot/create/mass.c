#include "io/robot/create/mass.h"

#include "base/principal_axes.h"
#include "io/common/memory.h"
#include "io/common/notes.h"

/* The share of a real body's mass and inertia that a body with none of its own gets. It changes a period by about
 * 0.05%, which is less than stepping does. At a tenth of this, a humanoid's stacked hinges begin to bend in floats. */
static const float light_share = 1e-3f;

/* A link with nothing else to go by is a ball of 1 g and a radius of 1 cm: I = 2/5 m r^2. */
static const float least_mass = 0.001f;
static const float small_ball_inertia_per_kg = 0.4f * 0.01f * 0.01f;

/* Files round their numbers, so a thin plate's moments may miss A + B >= C by this share without a note. */
static const double rounding = 1e-3;

void robot_set_inertia(robot_model *model, robot_link *link, const double tensor[9], phy_quat rotation) {
    phy_quat turn;
    const vec moments = phyi_principal_axes((const double(*)[3])tensor, &turn);
    if (fmin(moments.x, fmin(moments.y, moments.z)) <= 0) {
        return;
    }
    const double trace = moments.x + moments.y + moments.z, largest = fmax(moments.x, fmax(moments.y, moments.z));
    const double excess = 2 * largest - trace;
    if (excess > rounding * trace) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "no solid has its inertia, so its two smaller moments are raised to add up to the third");
    }
    const double raise = fmax(excess, 0) / 2;
    link->mass.inertia = vec_rounded(
        (vec){fmin(moments.x + raise, largest), fmin(moments.y + raise, largest), fmin(moments.z + raise, largest)});
    link->mass.inertia_rotation = phy_quat_multiply(rotation, turn);
}

static phy_vec3 all_three(float value) {
    return phy_vec3_make(value, value, value);
}

static phy_mass_properties light_copy(phy_mass_properties heavy, phy_vec3 center) {
    const float mean_moment = phy_vec3_dot(heavy.inertia, all_three(1.0f / 3));
    return (phy_mass_properties){light_share * heavy.mass, center, all_three(light_share * mean_moment),
                                 phy_quat_identity()};
}

/* `carried` is the heaviest body beneath the link, or has no mass. */
static phy_mass_properties complete_mass(const robot_model *model, const robot_link *link,
                                         phy_mass_properties carried) {
    import_job *job = model->job;
    phy_mass_properties mass = link->mass;
    if (mass.mass > 0 && mass.inertia.x > 0 && mass.inertia.y > 0 && mass.inertia.z > 0) {
        return mass;
    }
    if (link->has_shapes) {
        import_note(job, PHY_IMPORT_APPROXIMATED,
                    mass.mass > 0 ? "it has no positive inertia, so it gets that of its shapes"
                                  : "it moves and has no mass, so its shapes are given the density of water");
        import_check(job, phy_body_set_mass(job->world, link->body, mass.mass));
        phy_mass_properties derived = phy_body_mass_properties(job->world, link->body);
        derived.center = mass.mass > 0 ? mass.center : derived.center;
        return derived;
    }
    if (mass.mass == 0 && carried.mass > 0) {
        import_note(job, PHY_IMPORT_APPROXIMATED, "it moves and has no mass, so it gets %g%% of what it carries",
                    100 * light_share);
        return light_copy(carried, phy_vec3_zero());
    }
    import_note(job, PHY_IMPORT_APPROXIMATED, "it moves and has no inertia or shape, so it gets that of a small ball");
    mass.mass = mass.mass > 0 ? mass.mass : least_mass;
    mass.inertia = all_three(mass.mass * small_ball_inertia_per_kg);
    return mass;
}

/* A spherical joint takes no armature, so the body that turns gets it. That is the same if its parent cannot turn. */
static void add_ball_armature(const robot_model *model, const robot_link *link, phy_mass_properties *mass) {
    for (size_t i = 0; i < link->axis_count; i++) {
        const robot_axis *axis = robot_axis_at(model, link->first_axis + i);
        if (axis->type == PHY_SPHERICAL && axis->armature > 0) {
            mass->inertia = phy_vec3_add(mass->inertia, all_three(axis->armature));
            if (robot_link_at(model, link->parent)->group != ROBOT_WORLD) {
                robot_at_axis(model, axis);
                import_note(model->job, PHY_IMPORT_APPROXIMATED, "its armature is added to the inertia of its body");
            }
        }
    }
}

static void keep_heavier(phy_mass_properties *kept, phy_mass_properties other) {
    *kept = other.mass > kept->mass ? other : *kept;
}

void robot_set_masses(robot_model *model) {
    phy_mass_properties *heaviest = import_allocate(model->job, model->links.count, sizeof *heaviest);
    for (size_t i = model->links.count - 1; i-- > 0;) {
        const size_t index = model->order[i];
        robot_link *link = robot_link_at(model, index);
        const robot_link *head = robot_link_at(model, link->group);
        if (link->host == index && robot_is_dynamic(model, index)) {
            robot_at_link(model, index);
            phy_mass_properties mass = link->mass = complete_mass(model, link, heaviest[index]);
            keep_heavier(&heaviest[index], mass);
            if (head->host == index && head->axis_count > 0) {
                add_ball_armature(model, head, &mass);
                mass.mass *= 1 - light_share * (float)(head->axis_count - 1);
            }
            import_check(model->job, phy_body_set_mass_properties(model->job->world, link->body, &mass));
        }
        keep_heavier(&heaviest[link->parent], heaviest[index]);
    }
}

phy_body robot_create_intermediate_body(robot_model *model, const robot_axis *axis) {
    import_job *job = model->job;
    const robot_link *link = robot_link_at(model, axis->link), *host = robot_link_at(model, link->host);
    robot_at_link(model, axis->link);
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.parent = job->root;
    def.pose = axis->after;
    def.name = import_format(job, "%s/%s", link->name, axis->name);
    def.gravity_scale = host->gravity_scale;
    def.allow_sleep = !host->never_sleeps;
    const phy_body body = phy_body_create(job->world, &def);
    import_require(job, body.id != 0);
    const robot_axis *last = robot_axis_at(model, link->first_axis + link->axis_count - 1);
    const phy_vec3 center = phy_pose_untransform(link->placed, phy_pose_transform(host->placed, host->mass.center));
    const phy_mass_properties mass = light_copy(host->mass, last->type == PHY_PRISMATIC ? center : last->anchor);
    import_check(job, phy_body_set_mass_properties(job->world, body, &mass));
    return body;
}
