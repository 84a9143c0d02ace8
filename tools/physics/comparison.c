#include "comparison.h"

#include "progress.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static exit_code open_contender(comparison *result, const stage_options *options, const phy_backend *backend) {
    contender *added = &result->contenders[result->contender_count++];
    added->name = phy_backend_name(backend);
    const exit_code code = stage_open(&added->loaded, options, backend);
    if (code != CODE_OK) {
        return code;
    }
    added->bodies = scene_list_bodies(added->loaded.world, &result->body_count);
    if (result->body_count != phy_world_stats(result->contenders[0].loaded.world).bodies) {
        return command_fail(CODE_FAILED, "%s changed while it was read, or memory ran out", options->scene);
    }
    return CODE_OK;
}

exit_code comparison_open(comparison *result, const stage_options *options, const backend_list *backends) {
    result->contenders = calloc(backends->count, sizeof *result->contenders);
    if (!result->contenders) {
        return command_fail(CODE_FAILED, "out of memory");
    }
    for (size_t i = 0; i < backends->count; i++) {
        const exit_code code = open_contender(result, options, backends->items[i]);
        if (code != CODE_OK) {
            return code;
        }
    }
    result->gaps = calloc(result->body_count + 1, sizeof *result->gaps);
    result->sample_storage = calloc(result->body_count + 1, (MAX_SAMPLES + 1) * sizeof(float));
    if (!result->gaps || !result->sample_storage) {
        return command_fail(CODE_FAILED, "out of memory");
    }
    for (size_t i = 0; i < result->body_count; i++) {
        result->gaps[i] =
            (body_gap){.index = i, .parted_at = INFINITY, .samples = result->sample_storage + i * (MAX_SAMPLES + 1)};
    }
    return CODE_OK;
}

void comparison_close(comparison *result) {
    for (size_t i = 0; i < result->contender_count; i++) {
        stage_close(&result->contenders[i].loaded);
        free(result->contenders[i].bodies);
    }
    free(result->contenders);
    free(result->gaps);
    free(result->sample_storage);
}

static void measure_gap(const comparison *result, body_gap *gap, double time) {
    const contender *first = &result->contenders[0];
    const phy_pose reference = phy_body_pose(first->loaded.world, first->bodies[gap->index]);
    gap->distance = gap->angle = 0;
    for (const contender *other = first + 1; other < first + result->contender_count; other++) {
        const phy_pose offset =
            phy_pose_relative(reference, phy_body_pose(other->loaded.world, other->bodies[gap->index]));
        gap->distance = fmaxf(gap->distance, phy_vec3_length(offset.position));
        gap->angle = fmaxf(gap->angle, phy_vec3_length(phy_quat_to_rotation_vector(offset.rotation)));
    }
    gap->largest_distance = fmaxf(gap->largest_distance, gap->distance);
    if (gap->distance > result->distance_tolerance || gap->angle > result->angle_tolerance) {
        gap->parted_at = fmin(gap->parted_at, time);
    }
}

/* Unlike the time on the wall, this leaves out what other programs take. */
static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Steps every backend once. `weight` is this step's share of the sample that it belongs to. */
static const contender *step_all(comparison *result, double weight) {
    const size_t sample = result->sample_count;
    for (size_t i = 0; i < result->contender_count; i++) {
        contender *each = &result->contenders[i];
        const double start = processor_seconds();
        if (stage_step(&each->loaded) != PHY_OK) {
            return each;
        }
        const double cost = processor_seconds() - start;
        each->step_seconds[sample] += weight * cost;
        each->total_seconds += cost;
        each->slowest_seconds = fmax(each->slowest_seconds, cost);
    }
    result->sample_times[sample] = phy_world_time(result->contenders[0].loaded.world);
    for (size_t i = 0; i < result->body_count; i++) {
        measure_gap(result, &result->gaps[i], result->sample_times[sample]);
        result->gaps[i].samples[sample] = result->gaps[i].distance;
    }
    return NULL;
}

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

static int by_parting(const void *first, const void *second) {
    const body_gap *a = first, *b = second;
    int order = compare_numbers(a->parted_at, b->parted_at);
    order = order ? order : compare_numbers(b->largest_distance, a->largest_distance);
    return order ? order : compare_numbers((double)a->index, (double)b->index);
}

exit_code comparison_run(comparison *result, double seconds) {
    const uint64_t steps = stage_steps_in(&result->contenders[0].loaded, seconds);
    const uint64_t stride = (steps + MAX_SAMPLES - 1) / MAX_SAMPLES;
    progress_bar bar = progress_start(steps);
    const contender *failed = NULL;
    result->steps = steps;
    result->sample_times[result->sample_count++] = phy_world_time(result->contenders[0].loaded.world);
    for (uint64_t done = 0; done < steps && !failed; result->sample_count++) {
        const uint64_t batch = steps - done < stride ? steps - done : stride;
        for (uint64_t i = 0; i < batch && !failed; i++) {
            progress_update(&bar, done++);
            failed = step_all(result, 1.0 / (double)batch);
        }
    }
    progress_finish(&bar);
    if (failed) {
        return command_fail(CODE_FAILED, "%s stopped at %g s: %s", failed->name, phy_world_time(failed->loaded.world),
                            phy_last_error().message);
    }
    qsort(result->gaps, result->body_count, sizeof *result->gaps, by_parting);
    return CODE_OK;
}

static int by_value(const void *a, const void *b) {
    return compare_numbers(*(const double *)a, *(const double *)b);
}

double comparison_step_cost(const comparison *result, size_t backend) {
    double sorted[MAX_SAMPLES] = {0};
    const size_t count = result->sample_count - 1;
    memcpy(sorted, result->contenders[backend].step_seconds + 1, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_value);
    return sorted[count / 2];
}
