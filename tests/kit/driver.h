/* Vehicles for trials. Every vehicle of a world that is made here is stepped with it. */
#ifndef KIT_DRIVER_H
#define KIT_DRIVER_H

#include "cases.h"

typedef struct car {
    phy_world *world;
    phy_body body;
    phy_vehicle vehicle;
} car;

typedef enum car_kind {
    SALOON, /* 1400 kg, with nothing but defaults */
    KART,   /* 200 kg, driven by a solid rear axle */
    TRUCK,  /* 30 t, on eight wheels of which four steer */
    TRIKE
} car_kind;

#define CHOOSE_KIND() ((car_kind)CHOOSE("saloon", "kart", "truck", "trike"))

void step_vehicles(phy_world *world, double dt, void *context);

/* With `rate` steps a second. */
phy_world *make_road_world(float rate);
float vary_rate(void);

/* Steps at least once, and until the body sleeps, which it must in this time. */
void settle(phy_world *world, phy_body body, float seconds);

/* The plane y = 0, on which a default tyre slides with this coefficient. */
phy_body add_road(phy_world *world, float friction);

/* Its body's origin is on the ground beneath its centre of mass, and it faces along the pose's Z. */
car add_car(phy_world *world, car_kind kind, phy_pose pose, float speed);
car add_vehicle(phy_world *world, const phy_vehicle_def *def);

#define CONTROL(who, ...)                                                                                              \
    expect_ok(phy_vehicle_set_controls((who).world, (who).vehicle, (phy_vehicle_controls){__VA_ARGS__}))

float forward_speed(car who);
float uprightness(car who); /* the cosine of its tilt from Y */

/* The throttle that keeps a speed. */
float cruise(car who, float speed);

#endif
