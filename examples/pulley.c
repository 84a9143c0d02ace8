/* Atwood's machine: 2 kg against 1 kg accelerate at g (2 - 1) / (2 + 1) = g / 3, at any frame rate.
 * The weights are coupled once by a pulley joint, and once by a controller that runs before each step.
 * Usage: pulley [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define GRAVITY 9.81f

typedef struct machine {
    phy_body heavy, light;
} machine;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* A weight on a vertical slider, which also keeps it from turning. */
static phy_body add_weight(phy_world *world, float x, float mass) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.pose.position.x = x;
    def.mass = mass;
    const phy_body weight = phy_body_create(world, &def);
    const phy_collider_def cube = phy_collider_def_default(phy_shape_box((phy_vec3){0.1f, 0.1f, 0.1f}));
    phy_collider_create(world, weight, &cube);

    const phy_joint_def slider =
        phy_joint_def_prismatic(world, (phy_body){0}, weight, def.pose.position, (phy_vec3){0, 1, 0});
    phy_joint_create(world, &slider);
    return weight;
}

/* Applies the tension that leaves the rope's length steady at the end of this step. A force given in before_step
 * lasts for that one step, however many steps a frame takes. */
static void pull_rope(phy_world *world, double dt, void *context) {
    const machine *weights = context;
    const float h = (float)dt;
    const float slack =
        phy_body_pose(world, weights->heavy).position.y + phy_body_pose(world, weights->light).position.y;
    const float slack_rate =
        phy_body_linear_velocity(world, weights->heavy).y + phy_body_linear_velocity(world, weights->light).y;
    const float inverse_mass = 1 / phy_body_mass(world, weights->heavy) + 1 / phy_body_mass(world, weights->light);
    const float wanted_rate = -0.2f * slack / h; /* takes up a fifth of any drift */
    const phy_vec3 tension = {0, fmaxf(0, (2 * GRAVITY + (wanted_rate - slack_rate) / h) / inverse_mass), 0};
    phy_body_apply_force(world, weights->heavy, tension);
    phy_body_apply_force(world, weights->light, tension);
}

/* Runs a second's worth of frames, and returns whether both weights kept within 1% of g / 3. */
static bool run(const phy_backend *backend, bool with_joint, int frame_rate) {
    machine weights;
    phy_world_def def = phy_world_def_default(backend);
    def.before_step = with_joint ? NULL : pull_rope;
    def.on_error = stop_on_error;
    def.context = &weights;
    phy_world *world = phy_world_create(&def);

    weights.heavy = add_weight(world, -0.5f, 2);
    weights.light = add_weight(world, 0.5f, 1);
    if (with_joint) {
        const phy_joint_def rope =
            phy_joint_def_pulley(world, weights.heavy, weights.light, (phy_vec3){-0.5f, 0, 0}, (phy_vec3){0.5f, 0, 0},
                                 (phy_vec3){-0.5f, 4, 0}, (phy_vec3){0.5f, 4, 0}, 1);
        phy_joint_create(world, &rope);
    }

    for (int frame = 0; frame < frame_rate; ++frame) {
        phy_world_update(world, 1.0 / frame_rate);
    }

    const double down = -phy_body_linear_velocity(world, weights.heavy).y / phy_world_time(world);
    const double up = phy_body_linear_velocity(world, weights.light).y / phy_world_time(world);
    phy_world_destroy(world);
    printf("%-10s %3d Hz: heavy %.4f m/s^2 down, light %.4f m/s^2 up\n", with_joint ? "joint" : "controller",
           frame_rate, down, up);
    return fabs(down / (GRAVITY / 3) - 1) < 0.01 && fabs(up / (GRAVITY / 3) - 1) < 0.01;
}

int main(int argc, char **argv) {
    const phy_backend *backend = phy_backend_load(argc > 1 ? argv[1] : "builtin");
    if (!backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    printf("g / 3 = %.4f m/s^2\n", GRAVITY / 3);
    const int frame_rates[] = {30, 60, 144};
    bool passed = true;
    for (int index = 0; index < 3; ++index) {
        passed &= run(backend, true, frame_rates[index]);
        passed &= run(backend, false, frame_rates[index]);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
