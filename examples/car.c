/* A car made of joints, with suspension, steering and rated-speed motors, crosses a row of bumps and takes a bend.
 * Usage: car [builtin|bullet|mujoco]... Given several, it also checks that their times differ by under 5%. */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The road runs along +X to the bend, turns left through a quarter circle, and runs along -Z to the finish. */
#define STRAIGHT 40.0f
#define BEND_RADIUS 15.0f
#define LAST_STRAIGHT 15.0f
#define ROAD_HALF_WIDTH 2.0f

#define WHEEL_RADIUS 0.35f
#define WHEELBASE 2.6f
#define QUARTER_TURN 1.5707963f

typedef struct car {
    phy_world *world;
    phy_body chassis;
    phy_joint steering[2];
} car;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* Turns a cylinder's or a capsule's axis from Y to Z, across the road. */
static phy_quat across_road(void) {
    return phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, QUARTER_TURN);
}

/* The bumps are logs that stand 10 cm proud, under the left and right wheels in turn. */
static void add_road(phy_world *world) {
    const phy_body_def def = phy_body_def_default(PHY_STATIC);
    const phy_body road = phy_body_create(world, &def);
    phy_collider_def surface = phy_collider_def_default(phy_shape_plane());
    surface.material.friction = 1;
    phy_collider_create(world, road, &surface);

    surface.shape = phy_shape_capsule(0.4f, 0.7f);
    for (int bump = 0; bump < 6; ++bump) {
        surface.pose = (phy_pose){{10 + 4 * (float)bump, -0.3f, bump % 2 ? 1.0f : -1.0f}, across_road()};
        phy_collider_create(world, road, &surface);
    }
}

/* The car's parts are in filter group 2 and ignore each other. */
static phy_body add_part(phy_world *world, phy_vec3 position, float mass, phy_shape shape) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.pose.position = position;
    def.mass = mass;
    const phy_body part = phy_body_create(world, &def);

    phy_collider_def collider = phy_collider_def_default(shape);
    collider.filter = (phy_filter){.membership = 2, .mask = ~2U};
    collider.material.friction = 1;
    if (shape.type == PHY_CYLINDER) {
        collider.pose.rotation = across_road();
    }
    phy_collider_create(world, part, &collider);
    return part;
}

/* A motor's torque falls from max_force at a standstill to nothing at max_velocity. */
static void add_motor(phy_world *world, phy_joint axle) {
    phy_drive_def motor = phy_drive_def_default();
    motor.max_force = 300;
    motor.max_velocity = 8 / WHEEL_RADIUS; /* 8 m/s */
    phy_joint_set_drive(world, axle, PHY_DOF_MAIN, &motor);
    phy_joint_set_target(world, axle, PHY_DOF_MAIN, (phy_drive_target){.effort = motor.max_force});
}

/* chassis - strut - hub - axle - wheel. The strut's X points up: it slides along it on a spring, and a servo turns
 * it about it as far as `steering_lock`. Returns the strut. */
static phy_joint add_wheel(const car *vehicle, float x, float z, float steering_lock) {
    phy_world *world = vehicle->world;
    const phy_vec3 centre = {x, WHEEL_RADIUS, z};
    const phy_body hub = add_part(world, centre, 15, phy_shape_sphere(0.2f));
    const phy_body wheel = add_part(world, centre, 20, phy_shape_cylinder(WHEEL_RADIUS, 0.1f));

    const phy_pose x_up = {centre, phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, QUARTER_TURN)};
    phy_joint_def strut_def = phy_joint_def_generic(world, vehicle->chassis, hub, x_up);
    strut_def.limits[PHY_DOF_X] = (phy_range){-0.1f, 0.25f};
    strut_def.limits[PHY_DOF_RX] = (phy_range){-steering_lock, steering_lock};
    const phy_joint strut = phy_joint_create(world, &strut_def);

    phy_drive_def spring = phy_drive_def_default();
    spring.stiffness = 22000; /* a quarter of the car sinks 10 cm on it */
    spring.damping = 2200;    /* half of critical */
    phy_joint_set_drive(world, strut, PHY_DOF_X, &spring);
    if (steering_lock > 0) {
        phy_drive_def servo = phy_drive_def_default();
        servo.stiffness = 20000;
        servo.damping = 1000;
        phy_joint_set_drive(world, strut, PHY_DOF_RX, &servo);
    }

    const phy_joint_def axle = phy_joint_def_revolute(world, hub, wheel, centre, (phy_vec3){0, 0, -1});
    add_motor(world, phy_joint_create(world, &axle));
    return strut;
}

static car add_car(phy_world *world) {
    car vehicle = {.world = world};
    vehicle.chassis = add_part(world, (phy_vec3){0, 0.65f, 0}, 900, phy_shape_box((phy_vec3){1.9f, 0.25f, 0.8f}));
    for (int side = 0; side < 2; ++side) {
        const float z = side ? 0.85f : -0.85f;
        vehicle.steering[side] = add_wheel(&vehicle, WHEELBASE / 2, z, 0.6f);
        add_wheel(&vehicle, -WHEELBASE / 2, z, 0);
    }
    return vehicle;
}

/* The point of the road's centre line that is this far along it. */
static phy_vec3 road_point(float distance) {
    const float angle = fminf(fmaxf((distance - STRAIGHT) / BEND_RADIUS, 0), QUARTER_TURN);
    const float after_bend = fmaxf(distance - STRAIGHT - BEND_RADIUS * QUARTER_TURN, 0);
    return (phy_vec3){fminf(distance, STRAIGHT) + BEND_RADIUS * sinf(angle), 0,
                      BEND_RADIUS * (cosf(angle) - 1) - after_bend};
}

/* How far along the road a position is. */
static float road_distance(phy_vec3 position) {
    if (position.x < STRAIGHT && position.z > -BEND_RADIUS) {
        return position.x;
    }
    if (position.z > -BEND_RADIUS) {
        return STRAIGHT + BEND_RADIUS * atan2f(position.x - STRAIGHT, position.z + BEND_RADIUS);
    }
    return STRAIGHT + BEND_RADIUS * QUARTER_TURN - position.z - BEND_RADIUS;
}

/* Pure pursuit: turns the wheels onto the arc that passes through the goal. */
static void steer_toward(const car *vehicle, phy_vec3 goal) {
    const phy_vec3 seen = phy_pose_untransform(phy_body_pose(vehicle->world, vehicle->chassis), goal);
    const phy_drive_target angle = {.position = atan2f(-2 * WHEELBASE * seen.z, seen.x * seen.x + seen.z * seen.z)};
    for (int side = 0; side < 2; ++side) {
        phy_joint_set_target(vehicle->world, vehicle->steering[side], PHY_DOF_RX, angle);
    }
}

/* Returns the time to the finish, or NaN if the car left the road or never got there. */
static double race(const char *backend_name) {
    phy_world_def def = phy_world_def_default(phy_backend_load(backend_name));
    if (!def.backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    def.on_error = stop_on_error;
    phy_world *world = phy_world_create(&def);
    add_road(world);
    const car vehicle = add_car(world);

    const float length = STRAIGHT + BEND_RADIUS * QUARTER_TURN + LAST_STRAIGHT;
    float distance = 0;
    float widest = 0;
    while (distance < length && phy_world_time(world) < 30) {
        steer_toward(&vehicle, road_point(distance + 6));
        phy_world_step(world);
        const phy_vec3 position = phy_body_pose(world, vehicle.chassis).position;
        distance = road_distance(position);
        const phy_vec3 offset = phy_vec3_sub(position, road_point(distance));
        widest = fmaxf(widest, hypotf(offset.x, offset.z));
    }

    const double time = phy_world_time(world);
    phy_world_destroy(world);
    printf("%s: %.1f of %.1f m in %.2f s, at most %.2f m off the centre line\n", backend_name, distance, length, time,
           widest);
    return distance >= length && widest < ROAD_HALF_WIDTH ? time : NAN;
}

int main(int argc, char **argv) {
    double fastest = race(argc > 1 ? argv[1] : "builtin"), slowest = fastest;
    bool all_finished = !isnan(fastest);
    for (int index = 2; index < argc; ++index) {
        const double time = race(argv[index]);
        all_finished &= !isnan(time);
        fastest = fmin(fastest, time);
        slowest = fmax(slowest, time);
    }
    const double difference = slowest / fastest - 1;
    if (argc > 2) {
        printf("the times differ by %.1f%%\n", 100 * difference);
    }
    return all_finished && difference < 0.05 ? EXIT_SUCCESS : EXIT_FAILURE;
}
