/* Vehicles: cast wheels, with suspension, tyres, brakes and a drivetrain, under a dynamic body of the game's.
 * docs/vehicles.md has the models.
 *
 * A vehicle is a node beneath that body, so destroying the body destroys it. Its state is saved and restored with the
 * world. Any call on a vehicle whose state a restored snapshot has damaged fails with PHY_ERROR_FORMAT.
 *
 * A field that is "derived" may be left 0. It is then worked out from the body's mass, the wheels and gravity as they
 * are at that call, and reads back as the value that it got. So give the body its colliders and mass first. */
#ifndef PHYSICS_VEHICLE_H
#define PHYSICS_VEHICLE_H

#include <physics/query.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_WHEELS = 64,
    PHY_MAX_GEARS = 18,
    PHY_TORQUE_CURVE_POINTS = 8
};

typedef struct phy_vehicle {
    uint64_t id;
} phy_vehicle;

/* Stiffness is force for each unit of slip, as a multiple of the wheel's load at rest. */
typedef struct phy_tire {
    float friction;            /* 1: while it slides. It combines with the ground's as a material's friction does */
    float peak;                /* 1.15: its most grip, as a multiple of that; from 1 to 10 */
    float slip_stiffness;      /* 20, lengthwise; from 0.1 to 1000 */
    float cornering_stiffness; /* derived: 14 per radian ahead of the centre of mass, 20 elsewhere; the same range */
    float rolling_resistance;  /* 0.015 of its load, or the ground's if that is more; from 0 to 10 */
} phy_tire;

/* Wheels that stand abreast, to within half a radius, are an axle. */
typedef struct phy_wheel {
    phy_vec3 position; /* of its centre in the body's frame, while the vehicle stands at rest */
    float radius;      /* from 1 mm to 100 m */
    float width;       /* 0.6 of the radius; from 0.5 mm to 100 m */
    float inertia;     /* kg m^2; derived: that of a disc of 1/20 of the sprung mass */

    float sprung_mass;   /* kg that it carries at rest; derived: its share of the body's */
    float travel;        /* 0.6 of the radius: how far it rises from rest to its bump stop; from 0 to 100 m */
    float frequency;     /* Hz, from 0.05 to 100; derived: so that it hangs a third of the radius lower in the air */
    float damping_ratio; /* 0.5; from 0 to 10 */
    float anti_roll;     /* 0.5: what a bar adds to its spring's rate when its axle rolls, as a multiple; up to 100 */

    float steering;  /* 0 rad at full lock, up to 1.5; negative turns it the other way, as for a rear wheel */
    float drive;     /* 1: its share of the engine's torque, relative to the others'; 0 for none */
    float brake;     /* 2.5: its full force, as a multiple of the load that it has in a hard stop; up to 100 */
    float handbrake; /* 0: the same, of its load at rest */
    phy_tire tire;
} phy_wheel;

/* A driven wheel that does not steer. */
PHY_API phy_wheel phy_wheel_default(phy_vec3 position, float radius);

typedef struct phy_engine {
    float max_torque;        /* N m; derived: enough for 0.85 g in first gear */
    float idle_rpm, max_rpm; /* 900 and 6500 */
    float inertia;           /* kg m^2; derived: max_torque / 2000 */
    float braking;           /* 0.15: its drag at max_rpm with the throttle shut, as a share of max_torque; up to 10 */
    float torque_curve[PHY_TORQUE_CURVE_POINTS]; /* shares of max_torque, evenly from 0 rpm to max_rpm; 0 to 1 */
} phy_engine;

/* A ratio is turns of the engine for each turn of the output, from 0.001 to 10,000. */
typedef struct phy_gearbox {
    uint32_t gear_count;         /* 6; from 1 to PHY_MAX_GEARS */
    float ratios[PHY_MAX_GEARS]; /* 3.6 down to 0.75; each is less than the last */
    float reverse;               /* 3.6 */
    float final_drive;           /* derived: for a top speed of 70 m/s, or less on wheels of under 0.3 m radius */
    float shift_time;            /* 0.2 s without torque; up to 10 */
} phy_gearbox;

enum {
    PHY_AUTOMATIC_GEARS = 1,  /* it chooses the gear, and a negative throttle reverses */
    PHY_TRACTION_CONTROL = 2, /* a wheel gets no more torque than its tyre has grip to spare for */
    PHY_ANTI_LOCK_BRAKES = 4, /* the same for the brake, but not the handbrake */
    PHY_STABILITY_CONTROL = 8 /* when the tail slides without the handbrake, it eases off and brakes a wheel */
};

typedef enum phy_wheel_cast {
    PHY_CAST_CYLINDER = 0, /* it rolls over kerbs and gaps as a round wheel does */
    PHY_CAST_RAY           /* cheaper: it feels only the ground beneath its centre */
} phy_wheel_cast;

typedef struct phy_vehicle_settings {
    phy_engine engine;
    phy_gearbox gearbox;
    /* 1 each: the most torque that a differential gives its slower side, as a multiple of the other's. 1 is open, 2.5 a
     * limited slip, and infinite is locked. The first is between the wheels of an axle, and the second between axles.
     */
    float axle_bias, center_bias;
    uint32_t aids;         /* all but PHY_ANTI_LOCK_BRAKES */
    float drag, downforce; /* 0: N for each (m/s)^2, at the centre of mass. A saloon's drag is about 0.4 */
    phy_wheel_cast cast;
    phy_filter filter;           /* 1, all: what the wheels stand on, as if they were colliders */
    int32_t group;               /* 0; as a collider's */
    phy_wide_filter wide_filter; /* zero */
} phy_vehicle_settings;

typedef struct phy_vehicle_def {
    uint32_t size;
    phy_body body;
    phy_vec3 forward, up; /* +Z and +Y, in the body's axes and at right angles. Its right is forward x up */
    /* Copied. With none, the default, it gets four that fit the box around the body's colliders, or two in a 2D world.
     * All are driven; the front ones steer by 0.6 rad, and the rear ones have the handbrake. */
    const phy_wheel *wheels;
    size_t wheel_count; /* up to PHY_MAX_WHEELS */
    phy_vehicle_settings settings;
} phy_vehicle_def;

PHY_API void phy_vehicle_def_init(phy_vehicle_def *def, size_t size, phy_body body);
static inline phy_vehicle_def phy_vehicle_def_default(phy_body body) {
    phy_vehicle_def def;
    phy_vehicle_def_init(&def, sizeof def, body);
    return def;
}

/* Refused: a body that is not dynamic or is a vehicle already, and in a 2D world a forward or up that leaves the
 * plane. */
PHY_API phy_vehicle phy_vehicle_create(phy_world *world, const phy_vehicle_def *def);

/* Takes the wheels away, and leaves the body. */
PHY_API phy_status phy_vehicle_destroy(phy_world *world, phy_vehicle vehicle);

/* Records no error for a stale handle. */
PHY_API bool phy_vehicle_is_valid(const phy_world *world, phy_vehicle vehicle);

PHY_API phy_body phy_vehicle_body(const phy_world *world, phy_vehicle vehicle);

/* The vehicle whose body this is, or none. Finding nothing is no error. */
PHY_API phy_vehicle phy_body_vehicle(const phy_world *world, phy_body body);

/* Returns how many there are, and stores the first `capacity`. */
PHY_API size_t phy_world_vehicles(const phy_world *world, phy_vehicle *out, size_t capacity);

/* Tuning. A change keeps the motion, and wakes the body. Wheels are indexed as the def listed them; fitted ones run
 * front left, front right, rear left, rear right. */
PHY_API phy_status phy_vehicle_set_settings(phy_world *world, phy_vehicle vehicle, phy_vehicle_settings settings);
PHY_API phy_vehicle_settings phy_vehicle_settings_of(const phy_world *world, phy_vehicle vehicle);
PHY_API size_t phy_vehicle_wheel_count(const phy_world *world, phy_vehicle vehicle);
PHY_API phy_status phy_vehicle_set_wheel(phy_world *world, phy_vehicle vehicle, size_t index, phy_wheel wheel);
PHY_API phy_wheel phy_vehicle_wheel(const phy_world *world, phy_vehicle vehicle, size_t index);

/* All zero is coasting straight ahead. */
typedef struct phy_vehicle_controls {
    /* From 0 to 1. With automatic gears it goes down to -1 for reverse, and against the way that the vehicle is
     * moving it brakes first. */
    float throttle;
    float steering;  /* from -1, full lock to the left, to 1 */
    float brake;     /* from 0 to 1 */
    float handbrake; /* from 0 to 1. At a standstill with the throttle shut it holds every wheel, as a parking pawl */
    int32_t gear;    /* without automatic gears: -1 for reverse, 0 for neutral, or from 1 to gear_count */
} phy_vehicle_controls;

/* They last until they are set again. A change wakes the body. */
PHY_API phy_status phy_vehicle_set_controls(phy_world *world, phy_vehicle vehicle, phy_vehicle_controls controls);

/* Casts the wheels and applies their forces, to the body and to what they stand on, for one step. Call it once before
 * every step, even while the body sleeps: the world's before_step suits that. It does nothing while the body is
 * disabled or not dynamic. It clears this thread's error, as a query does. */
PHY_API phy_status phy_vehicle_before_step(phy_world *world, phy_vehicle vehicle);

/* Makes the wheels and gear match the body's velocity in the next step, as they do when it is new or its world was
 * reset. Call it after a teleport, or after setting the velocity. */
PHY_API phy_status phy_vehicle_reset(phy_world *world, phy_vehicle vehicle);

typedef struct phy_vehicle_state {
    uint32_t size;
    phy_vehicle_controls controls;
    float speed; /* m/s: of the body, along its forward */
    float rpm;
    int32_t gear;
    bool is_shifting;
    uint32_t wheels_on_ground;
} phy_vehicle_state;

PHY_API void phy_vehicle_read_state(const phy_world *world, phy_vehicle vehicle, phy_vehicle_state *state, size_t size);
static inline phy_vehicle_state phy_vehicle_state_of(const phy_world *world, phy_vehicle vehicle) {
    phy_vehicle_state state;
    phy_vehicle_read_state(world, vehicle, &state, sizeof state);
    return state;
}

/* A wheel in the last step. */
typedef struct phy_wheel_state {
    uint32_t size;
    /* World poses to draw, interpolated as the body's is. The first is for a mesh that was modelled in the body's axes
     * about the wheel's centre, and the second for `shape`. */
    phy_pose pose, shape_pose;
    phy_shape shape;   /* a cylinder */
    float spin;        /* rad/s; positive rolls forward */
    float steering;    /* rad; positive to the right */
    float compression; /* m: how far it is above its place at rest */
    bool on_ground, is_sliding;
    /* The rest is zero in the air. */
    phy_hit ground;      /* with a distance of 0 */
    float friction;      /* of the tyre on that ground, while it slides */
    float load;          /* N, along the ground's normal */
    float forward_force; /* N, on the vehicle */
    float side_force;    /* N, to its right */
    /* m/s: how fast the tread moves over the ground, forward and to the right. For skid marks and sound. */
    float forward_slip, side_slip;
} phy_wheel_state;

PHY_API void phy_vehicle_read_wheel_state(const phy_world *world, phy_vehicle vehicle, size_t index,
                                          phy_wheel_state *state, size_t size);
static inline phy_wheel_state phy_vehicle_wheel_state(const phy_world *world, phy_vehicle vehicle, size_t index) {
    phy_wheel_state state;
    phy_vehicle_read_wheel_state(world, vehicle, index, &state, sizeof state);
    return state;
}

#ifdef __cplusplus
}
#endif
#endif
