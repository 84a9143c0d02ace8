/* The default car, untuned: it turns as the bicycle model says, stops in v^2 / 2 mu g, and laps a hilly oval.
 * With several backends, their lap times must agree within 2%.
 * Usage: vehicle [builtin|bullet|mujoco]... */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define GRAVITY 9.81f
#define OVAL_X 90.0f /* m: the half axes of the track */
#define OVAL_Z 45.0f

enum {
    GRID = 101 /* heights along each side, 2 m apart */
};

typedef struct car {
    phy_world *world;
    phy_body body;
    phy_vehicle vehicle;
    float wheelbase, lock;
} car;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* The wheels' forces last for one step, so this is the place for them. */
static void before_step(phy_world *world, double dt, void *context) {
    (void)dt;
    phy_vehicle_before_step(world, ((const car *)context)->vehicle);
}

static phy_body add_body(phy_world *world, phy_body_def def, phy_shape shape) {
    const phy_body body = phy_body_create(world, &def);
    const phy_collider_def collider = phy_collider_def_default(shape);
    phy_collider_create(world, body, &collider);
    return body;
}

/* Makes a world with this ground, and a car that faces +Z. */
static void start(car *own, const phy_backend *backend, phy_shape ground, phy_vec3 corner, phy_vec3 at, float speed) {
    phy_world_def world = phy_world_def_default(backend);
    world.before_step = before_step;
    world.on_error = stop_on_error;
    world.context = own;
    own->world = phy_world_create(&world);
    phy_body_def def = phy_body_def_default(PHY_STATIC);
    def.pose.position = corner;
    add_body(own->world, def, ground);

    def = phy_body_def_default(PHY_DYNAMIC);
    def.pose.position = at;
    def.linear_velocity.z = speed;
    def.mass = 1400;
    own->body = add_body(own->world, def, phy_shape_box((phy_vec3){0.9f, 0.3f, 2.1f}));
    const phy_vehicle_def vehicle = phy_vehicle_def_default(own->body);
    own->vehicle = phy_vehicle_create(own->world, &vehicle);

    const phy_wheel front = phy_vehicle_wheel(own->world, own->vehicle, 0);
    own->wheelbase = front.position.z - phy_vehicle_wheel(own->world, own->vehicle, 2).position.z;
    own->lock = front.steering;
}

static float clamp(float value, float least, float most) {
    return fminf(fmaxf(value, least), most);
}

static float speed_of(const car *own) {
    return phy_vehicle_state_of(own->world, own->vehicle).speed;
}

/* Takes a step, aiming for a speed, with the front wheels at an angle. */
static void drive(const car *own, float speed, float angle) {
    const float lag = speed - speed_of(own);
    const phy_vehicle_controls controls = {.throttle = clamp(0.15f + 0.5f * lag, 0, 1),
                                           .brake = clamp(-0.05f * lag, 0, 0.2f),
                                           .steering = clamp(angle / own->lock, -1, 1)};
    phy_vehicle_set_controls(own->world, own->vehicle, controls);
    phy_world_step(own->world);
}

/* The model's yaw rate is v delta / (L + K v^2), where K = (1 / C_front - 1 / C_rear) / g. */
static bool turn(const phy_backend *backend, float speed) {
    car own;
    start(&own, backend, phy_shape_plane(), phy_vec3_zero(), (phy_vec3){0, 0.55f, 0}, speed);
    const float gradient = (1 / phy_vehicle_wheel(own.world, own.vehicle, 0).tire.cornering_stiffness -
                            1 / phy_vehicle_wheel(own.world, own.vehicle, 2).tire.cornering_stiffness) /
                           GRAVITY;
    const float angle = 0.4f * GRAVITY * (own.wheelbase / (speed * speed) + gradient);
    while (phy_world_time(own.world) < 4) {
        drive(&own, speed, angle);
    }
    const float v = speed_of(&own), expected = v * angle / (own.wheelbase + gradient * v * v);
    const float yaw_rate = -phy_body_angular_velocity(own.world, own.body).y;
    phy_world_destroy(own.world);
    printf("  a 0.4 g turn at %2.0f m/s: %.4f rad/s, and the model's %.4f\n", speed, yaw_rate, expected);
    return fabsf(yaw_rate / expected - 1) < 0.1f;
}

static bool stop(const phy_backend *backend, float speed) {
    car own;
    start(&own, backend, phy_shape_plane(), phy_vec3_zero(), (phy_vec3){0, 0.55f, 0}, speed);
    phy_vehicle_set_controls(own.world, own.vehicle, (phy_vehicle_controls){.brake = 1});
    while (phy_body_is_awake(own.world, own.body) && phy_world_time(own.world) < 20) {
        phy_world_step(own.world);
    }
    const float expected = speed * speed / (2 * phy_vehicle_wheel_state(own.world, own.vehicle, 0).friction * GRAVITY);
    const float distance = phy_body_pose(own.world, own.body).position.z;
    phy_world_destroy(own.world);
    printf("  locked wheels from %2.0f m/s: %.2f m, and the formula's %.2f\n", speed, distance, expected);
    return fabsf(distance / expected - 1) < 0.05f;
}

/* Returns the time of a lap from a standing start, or NaN if the car leaves the track. */
static double lap(const phy_backend *backend) {
    static float heights[GRID][GRID];
    for (int row = 0; row < GRID; ++row) {
        for (int column = 0; column < GRID; ++column) {
            heights[row][column] = 1.5f * sinf(0.12f * (float)(row - 50)) * sinf(0.15f * (float)(column - 5));
        }
    }
    phy_mesh *hills = phy_mesh_create_heightfield(heights[0], GRID, GRID, 2);
    car own;
    start(&own, backend, phy_shape_mesh(hills), (phy_vec3){-100, 0, -100}, (phy_vec3){-OVAL_X, 0.55f, 0}, 0);
    phy_mesh_release(hills);

    float bearing = 0, widest = 0;
    while (bearing < 2 * PHY_PI && phy_world_time(own.world) < 60) {
        const phy_pose pose = phy_body_pose(own.world, own.body);
        const float x = -pose.position.x / OVAL_X, z = pose.position.z / OVAL_Z;
        bearing += remainderf(atan2f(z, x) - bearing, 2 * PHY_PI);
        widest = fmaxf(widest, OVAL_Z * fabsf(hypotf(x, z) - 1));
        const phy_vec3 goal = {-OVAL_X * cosf(bearing + 0.18f), pose.position.y, OVAL_Z * sinf(bearing + 0.18f)};
        const phy_vec3 ahead = phy_pose_untransform(pose, goal);
        drive(&own, 11 + 13 * powf(sinf(bearing + 0.2f), 2), -2 * own.wheelbase * ahead.x / phy_vec3_dot(ahead, ahead));
    }
    const double time = phy_world_time(own.world);
    phy_world_destroy(own.world);
    printf("  a lap: %.2f s, at most %.2f m off the line\n", time, widest);
    return bearing >= 2 * PHY_PI && widest < 3 ? time : NAN;
}

int main(int argc, char **argv) {
    bool passed = true;
    double fastest = INFINITY, slowest = 0;
    for (int index = 1; index < argc || index == 1; ++index) {
        const phy_backend *backend = phy_backend_load(index < argc ? argv[index] : "builtin");
        if (!backend) {
            stop_on_error(phy_last_error(), NULL);
        }
        printf("%s\n", phy_backend_name(backend));
        passed &= turn(backend, 10);
        passed &= turn(backend, 60);
        passed &= stop(backend, 30);
        const double time = lap(backend);
        passed &= !isnan(time);
        fastest = fmin(fastest, time);
        slowest = fmax(slowest, time);
    }
    if (argc > 2) {
        printf("the laps differ by %.2f%%\n", 100 * (slowest / fastest - 1));
    }
    return passed && slowest / fastest < 1.02 ? EXIT_SUCCESS : EXIT_FAILURE;
}
