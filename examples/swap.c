/* A stack, a ragdoll and a motor change engine every second for 20 s, and do not notice.
 * Usage: swap [builtin|bullet|mujoco], the backend to start on. It goes round all that are installed. */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOTOR_SPEED 2.0f /* rad/s */

enum {
    SECONDS = 20,
    MAX_BACKENDS = 4,
    STACK_HEIGHT = 5
};

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static phy_body add_solid(phy_world *world, phy_body_type type, phy_vec3 position, phy_shape shape) {
    const phy_collider_def collider = phy_collider_def_default(shape);
    phy_body_def def = phy_body_def_default(type);
    def.pose.position = position;
    def.allow_sleep = false; /* so that each engine has to hold everything up by itself */
    const phy_body body = phy_body_create(world, &def);
    phy_collider_create(world, body, &collider);
    return body;
}

/* A limp humanoid, dropped on its back. Returns its head. */
static phy_body add_ragdoll(phy_world *world, phy_vec3 origin) {
    phy_node bones[PHY_HUMANOID_BONES];
    phy_ragdoll_part parts[PHY_HUMANOID_PARTS];
    phy_humanoid_create_skeleton(world, (phy_node){0}, 1.8f, bones);
    phy_node_set_local_pose(world, bones[PHY_HUMANOID_HIPS],
                            (phy_pose){origin, phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, -1.4f)});
    phy_humanoid_fit_parts(world, bones, 0, parts);
    const phy_ragdoll_def def = phy_ragdoll_def_default(bones, PHY_HUMANOID_BONES, parts, PHY_HUMANOID_PARTS);
    return phy_ragdoll_body(world, phy_ragdoll_create(world, &def), PHY_HUMANOID_HEAD);
}

/* A paddle that is already turning at the speed that its motor holds. */
static phy_joint add_motor(phy_world *world, phy_vec3 position) {
    const phy_vec3 axis = {0, 0, 1};
    const phy_body paddle = add_solid(world, PHY_DYNAMIC, position, phy_shape_box((phy_vec3){0.8f, 0.05f, 0.1f}));
    phy_body_set_angular_velocity(world, paddle, phy_vec3_scale(axis, MOTOR_SPEED));
    const phy_joint_def axle = phy_joint_def_revolute(world, (phy_body){0}, paddle, position, axis);
    const phy_joint motor = phy_joint_create(world, &axle);

    phy_drive_def drive = phy_drive_def_default();
    drive.damping = 100;
    phy_joint_set_drive(world, motor, PHY_DOF_MAIN, &drive);
    phy_joint_set_target(world, motor, PHY_DOF_MAIN, (phy_drive_target){.velocity = MOTOR_SPEED});
    return motor;
}

/* Lists `first`, and then the others that are installed. Returns how many there are. */
static int load_backends(const char *first, const phy_backend *backends[MAX_BACKENDS]) {
    static const char *const names[MAX_BACKENDS - 1] = {"builtin", "bullet", "mujoco"};
    backends[0] = phy_backend_load(first);
    if (!backends[0]) {
        stop_on_error(phy_last_error(), NULL);
    }
    int count = 1;
    for (int index = 0; index < MAX_BACKENDS - 1; ++index) {
        const phy_backend *backend = phy_backend_load(names[index]);
        if (backend && backend != backends[0]) {
            backends[count++] = backend;
        }
    }
    return count;
}

int main(int argc, char **argv) {
    const phy_backend *backends[MAX_BACKENDS];
    const int backend_count = load_backends(argc > 1 ? argv[1] : "builtin", backends);
    phy_world_def def = phy_world_def_default(backends[0]);
    def.on_error = stop_on_error;
    phy_world *world = phy_world_create(&def);

    add_solid(world, PHY_STATIC, phy_vec3_zero(), phy_shape_plane());
    phy_body top = {0};
    for (int level = 0; level < STACK_HEIGHT; ++level) {
        const phy_shape cube = phy_shape_box((phy_vec3){0.5f, 0.5f, 0.5f});
        top = add_solid(world, PHY_DYNAMIC, (phy_vec3){0, 0.5f + (float)level, 0}, cube);
    }
    const phy_vec3 top_start = phy_body_pose(world, top).position;
    const phy_body head = add_ragdoll(world, (phy_vec3){4, 6, 0}); /* still falling at the first swap */
    const phy_joint motor = add_motor(world, (phy_vec3){-4, 2, 0});

    float stack_shift = 0;
    double angle_error = 0;
    for (int second = 1; second <= SECONDS; ++second) {
        for (int step = 0; step < 60; ++step) {
            phy_world_step(world);
            stack_shift = fmaxf(stack_shift, phy_vec3_distance(phy_body_pose(world, top).position, top_start));
            const double angle = phy_joint_position(world, motor, PHY_DOF_MAIN);
            angle_error = fmax(angle_error, fabs(angle - MOTOR_SPEED * phy_world_time(world)));
        }
        phy_world_set_backend(world, backends[second % backend_count], NULL);
    }

    const float head_height = phy_body_pose(world, head).position.y;
    printf("after %d swaps among %d backends, the stack's top has moved at most %.2f mm\n", SECONDS, backend_count,
           1000 * stack_shift);
    printf("the motor is at %.3f rad, never more than %.4f rad from its speed times the time\n",
           phy_joint_position(world, motor, PHY_DOF_MAIN), angle_error);
    printf("the ragdoll lies with its head %.2f m up\n", head_height);
    phy_world_destroy(world);
    const bool passed = stack_shift < 0.02f && angle_error < 0.01 && head_height > 0.05f && head_height < 0.4f;
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
