#include "kit/water/waves.h"

#include "base/check.h"

#include <physics/world.h>

enum {
    SAMPLES_PER_WAVE = 4,
    MAX_SAMPLES = 32 /* along each side of a footprint */
};

/* Of the wavelength: the least footprint, over which a float's rounding makes no slope. */
static const double LEAST_FOOTPRINT = 1e-3;

phyi_sea_state phyi_sea_state_of(const phy_world *world, const phy_waves *waves) {
    return (phyi_sea_state){waves && waves->height ? waves : NULL, phy_world_time(world),
                            phy_world_definition(world).fixed_dt};
}

static vec level(vec v) {
    return (vec){v.x, 0, v.z};
}

static vec longer(vec a, vec b) {
    return vec_square(a) > vec_square(b) ? a : b;
}

/* A row of evenly spaced samples across a box, centred on it. */
typedef struct sample_row {
    vec direction;
    int count;
    double spacing;
    double variance; /* of their places */
} sample_row;

/* The samples have the variance of the whole span, so that two are Gauss's points. */
static sample_row row_across(const rigid_frame *box, vec direction, double wavelength) {
    const double half = vec_sum(vec_abs(frame_local_direction(box, direction))) + LEAST_FOOTPRINT * wavelength;
    const int count = (int)clamped(ceil(2 * half * SAMPLES_PER_WAVE / wavelength), 2, MAX_SAMPLES);
    return (sample_row){direction, count, 2 * half / sqrt(count * count - 1), half * half / 3};
}

static double place_in(const sample_row *row, int index) {
    return (index - 0.5 * (row->count - 1)) * row->spacing;
}

/* A least-squares fit over a grid on the box's footprint. For a hull with upright sides, that plane displaces the same
 * volume with the same moment as the waves do. */
bool phyi_fit_surface(const phyi_water *water, const phyi_sea_state *sea, const rigid_frame *box,
                      phyi_surface *surface) {
    const phy_water_settings *settings = &water->record->settings;
    const vec middle = {box->origin.x, settings->bounds.upper.y, box->origin.z};
    *surface = (phyi_surface){middle, {0, 1, 0}, 0};
    if (!sea->waves) {
        return true;
    }
    const vec lengthwise = vec_unit_or(longer(level(box->x), longer(level(box->y), level(box->z))), (vec){1, 0, 0});
    const sample_row along = row_across(box, lengthwise, settings->wavelength);
    const sample_row across = row_across(box, (vec){-lengthwise.z, 0, lengthwise.x}, settings->wavelength);
    double height = 0, rise = 0;
    vec slope = {0, 0, 0};
    for (int i = 0; i < along.count * across.count; i++) {
        const vec a = vec_scale(along.direction, place_in(&along, i % along.count));
        const vec b = vec_scale(across.direction, place_in(&across, i / along.count));
        const phy_vec3 point = vec_rounded(frame_point(&water->frame, vec_add(middle, vec_add(a, b))));
        const float now = sea->waves->height(water->handle, point, sea->time, sea->waves->context);
        const float next = sea->waves->height(water->handle, point, sea->time + sea->dt, sea->waves->context);
        if (!phyi_check_number("the height of a wave", now) || !phyi_check_number("the height of a wave", next)) {
            return false;
        }
        height += now;
        rise += (double)next - now;
        slope = vec_along(vec_along(slope, a, now / along.variance), b, now / across.variance);
    }
    const double share = 1.0 / (along.count * across.count);
    surface->point.y += share * height;
    surface->normal = vec_unit(vec_along(surface->normal, slope, -share));
    surface->rise = share * rise / sea->dt;
    return true;
}

/* A wave's motion fades with depth d as exp(-k d), where k = 2 pi / wavelength. This takes three terms of exp. */
vec phyi_water_velocity(const phyi_water *water, vec point, double depth, double rise) {
    const double fading = 2 * PHY_PI * greater(depth, 0) / water->record->settings.wavelength;
    return vec_along(spatial_velocity_at(water->velocity, vec_sub(point, water->frame.origin)), water->frame.y,
                     rise / (1 + fading * (1 + fading / 2)));
}
