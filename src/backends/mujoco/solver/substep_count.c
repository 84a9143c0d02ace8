#include "backends/mujoco/solver/substep_count.h"

#include "backends/mujoco/engine/integrator.h"
#include "backends/mujoco/joints/geometric_stiffness.h"

/* Substeps are added until no joint rotates by more than this in one, in radians, or the maximum is reached. The
 * limit is lower with loops, because the error of a joint that rows hold grows as the square of the angle. */
static const double max_substep_angle = 0.25, max_substep_angle_with_loops = 0.125;
static const int max_newton_substeps = 256, max_iterative_substeps = 2;

/* Tension alone adds substeps only up to this count. With too few it costs energy, but opens no joint. */
static const int max_tension_substeps = 16;

/* A large island gets fewer: substeps times dofs stay within this. While joints break, its solves are much slower.
 * With loops, a contact point costs as much as this many dofs. */
static const double dof_budget = 4096, breaking_dof_budget = 512, dofs_per_point = 6;

/* Substeps are also added until the dampers of geometric_stiffness.h take no more than this fraction of the kinetic
 * energy in a second, plus this share of what contacts and drives are taking or giving anyway. An island at rest
 * counts as moving at this speed, in m/s. */
static const double tolerated_loss_rate = 0.01, tolerated_share_of_work = 0.25, least_speed = 0.3;

/* With substeps, loops have less error and springs keep their phase. An island with at most this many dofs
 * can afford them. */
static const int mechanism_substeps = 4, max_mechanism_dofs = 24;

/* Velocities lag positions by half a substep, so a pendulum's energy seems to swing by half its phase in a substep.
 * That phase is kept under this, in radians. */
static const double max_pendulum_phase = 0.125;

/* A single body that slides faster than this, in m/s, gets as many substeps as a mechanism. Without them it would stop
 * short by half a step's travel. */
static const double fast_slide = 2;
static const int max_slider_dofs = 6;

/* The same for bodies that are welded together. */
static int rigid_part_of(const pmj_island_context *context, uint32_t body) {
    const bool dynamic = body != PHY_NO_SLOT && context->world->bodies.items[body].dynamic;
    return dynamic ? pmj_link_rigid_part(context->model, context->world->bodies.items[body].link) : 0;
}

/* Whether any joint that can move is outside the trees. */
static bool has_loops(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, context->joints[i]);
        if (!context->world->joints.items[context->joints[i]].in_tree &&
            (joint->type == PHY_GEAR ||
             rigid_part_of(context, joint->body_a) != rigid_part_of(context, joint->body_b))) {
            return true;
        }
    }
    return false;
}

static bool has_springs(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        for (int dof = 0; dof < PHY_DOF_COUNT; dof++) {
            const phy_scene_axis *axis = &phy_scene_joint_at(context->scene, context->joints[i])->axes[dof];
            if ((axis->driven && axis->stiffness > 0) || axis->limit_spring.stiffness > 0) {
                return true;
            }
        }
    }
    return false;
}

static bool is_mechanism(const pmj_island_context *context) {
    return context->model->m.nv <= max_mechanism_dofs && (has_loops(context) || has_springs(context));
}

static bool is_small_and_sliding(const pmj_island_context *context) {
    for (size_t i = 0; context->model->m.nv <= max_slider_dofs && i < context->solver->rows.points.count; i++) {
        const pmj_contact_point *point = &context->solver->rows.points.items[i];
        if (point->friction > 0 && point->gap < PHY_TOUCH_DISTANCE && fabs(point->approach_speed) < fast_slide / 4 &&
            vec_length(pmj_point_velocity(point, context->model)) > fast_slide) {
            return true;
        }
    }
    return false;
}

/* The power that contacts, limits, friction and drives take from the last solution's motion, or give to it. */
static double working_power(const pmj_island_context *context) {
    const pmj_solver *solver = context->solver;
    double power = pmj_solver_contact_power(solver);
    for (size_t i = 0; i < solver->rows.rows.count; i++) {
        const pmj_row *row = &solver->rows.rows.items[i];
        if (row->force != 0 && row->kind != PMJ_ROW_CONSTANT && row->joint != PHY_NO_SLOT &&
            (!row->positional || context->world->joints.items[row->joint].in_tree)) {
            power += pmj_row_work(&solver->rows, &solver->model, row, 0) / solver->model.m.opt.timestep;
        }
    }
    return fabs(power);
}

static double tolerated_power(const pmj_island_context *context) {
    const double least_energy = pmj_energy_at_speed(context->model, least_speed);
    return tolerated_loss_rate * greater(pmj_kinetic_energy(context->model), least_energy) +
           tolerated_share_of_work * working_power(context);
}

static int most_substeps(const pmj_island_context *context, int limit) {
    if (context->method != mjSOL_NEWTON) {
        return max_iterative_substeps;
    }
    const double points = has_loops(context) ? context->solver->rows.points.count : 0;
    const double size = (double)context->model->m.nv + dofs_per_point * points;
    return (int)clamped((context->breaking ? breaking_dof_budget : dof_budget) / size, max_iterative_substeps, limit);
}

/* The greatest rate at which a distance joint swings; rad/s. */
static double max_swing_speed(const pmj_island_context *context) {
    double fastest = 0;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        if (phy_scene_joint_at(context->scene, context->joints[i])->type == PHY_DISTANCE) {
            fastest = greater(fastest, pmj_swing_speed(context, context->joints[i]));
        }
    }
    return fastest;
}

/* The substeps in a whole step, at the speeds after `lead` seconds of qacc. */
static double count_for_speed(const pmj_island_context *context, double lead) {
    const double speed = greater(pmj_max_joint_speed(context->model, lead), max_swing_speed(context));
    return context->world->dt * speed / (has_loops(context) ? max_substep_angle_with_loops : max_substep_angle);
}

/* The substeps that the quickest free-swinging tree on a fixed base needs as a pendulum. */
static int count_for_pendulums(const pmj_island_context *context) {
    if (context->solver->rows.points.count > 0) { /* see pmj_needed_substep_count */
        return 1;
    }
    const double phase = context->world->dt * pmj_max_pendulum_rate(context->model);
    return (int)clamped(ceil(phase / max_pendulum_phase), 1, mechanism_substeps);
}

/* Rows give a little under load, and less in a shorter substep. A loop whose substeps began long in every step would
 * sag and be pulled tight again in each. So it starts from nearly the count that it ended with. */
static double count_from_last_step(const pmj_island_context *context) {
    const double kept_share = 0.9;
    const double last = context->world->bodies.items[context->bodies[0]].energy_error.last_substep;
    return last > 0 && has_loops(context)
               ? lesser(floor(kept_share * context->world->dt / last), most_substeps(context, max_tension_substeps))
               : 0;
}

int pmj_first_substep_count(pmj_island_context *context) {
    const int fewest =
        is_mechanism(context) || is_small_and_sliding(context) ? mechanism_substeps : count_for_pendulums(context);
    const double for_speed = context->island->joints.count > 0
                                 ? lesser(count_for_speed(context, 0), most_substeps(context, max_newton_substeps))
                                 : 0;
    context->least_substeps = (int)greater(context->world->options.substeps, fewest);
    return (int)greater(context->least_substeps, greater(ceil(for_speed), count_from_last_step(context)));
}

/* The part of a whole step's count that falls in the rest of the step. */
static int count_left(const pmj_island_context *context, double count) {
    return (int)ceil((1 - context->time / context->world->dt) * count - 1e-6);
}

int pmj_most_substeps_left(const pmj_island_context *context) {
    return count_left(context, most_substeps(context, max_newton_substeps));
}

int pmj_substeps_left_for_speed(const pmj_island_context *context) {
    return count_left(context, lesser(count_for_speed(context, context->model->m.opt.timestep),
                                      most_substeps(context, max_newton_substeps)));
}

/* Contacts are found once in a step, so short substeps would let a light link rock undamped on one that is out of
 * date. Trees that a contact pushes therefore get none for their tension. */
int pmj_needed_substep_count(const pmj_island_context *context) {
    const double dt = context->world->dt, most = most_substeps(context, max_tension_substeps), growth = 1.25;
    double count = greater(1, count_for_speed(context, context->model->m.opt.timestep));
    if (count < most && (has_loops(context) || !pmj_solver_pushes(context->solver)) &&
        pmj_tension_damping_power(context, dt / count) > 0) {
        const double tolerated = tolerated_power(context);
        while (count < most && pmj_tension_damping_power(context, dt / count) > tolerated) {
            count = lesser(ceil(count * growth), most);
        }
    }
    return count_left(context,
                      greater(lesser(count, most_substeps(context, max_newton_substeps)), context->least_substeps));
}
