#include "state.h"

#include "output.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    TABLE_ROWS = 20, /* with its heading, the table fits a terminal */
    FLOAT_DIGITS = 9 /* enough to read any float back exactly */
};

static const char *backend_name(const phy_world *world) {
    return phy_backend_name(phy_world_definition(world).backend);
}

void state_print_table(const state_view *state) {
    const phy_world *world = state->loaded->world;
    printf("%s at %g s: %zu bodies, %" PRIu32 " joints, checksum %016" PRIx64 "\n", backend_name(world),
           phy_world_time(world), state->body_count, phy_world_stats(world).joints, phy_world_checksum(world));
    printf("%10s %10s %10s %12s  %-10s %s\n", "x (m)", "y (m)", "z (m)", "speed (m/s)", "type", "body");
    for (size_t i = 0; i < state->body_count && i < TABLE_ROWS; i++) {
        const phy_body body = state->bodies[i];
        const phy_vec3 position = phy_body_pose(world, body).position;
        char label[LABEL_SIZE];
        output_label(world, body, i, label);
        printf("%10.3f %10.3f %10.3f %12.3f  %-10s %s\n", position.x, position.y, position.z,
               phy_vec3_length(phy_body_linear_velocity(world, body)), output_body_type(world, body), label);
    }
    if (state->body_count > TABLE_ROWS) {
        printf("and %zu more; --json prints them all\n", state->body_count - TABLE_ROWS);
    }
}

/* JSON holds only UTF-8, and a name in a saved world may be any bytes. */
static json_t *json_text(const char *text) {
    json_t *value = json_string(text);
    if (!value) {
        char *copy = strdup(text);
        value = copy ? json_string(command_printable(copy)) : NULL;
        free(copy);
    }
    return value;
}

/* Jansson escapes only the control characters below a space. It never splits a character between two calls. */
static int print_json_part(const char *text, size_t size, void *context) {
    (void)context;
    for (size_t i = 0; i < size; i++) {
        if (i + 1 < size && command_is_high_control(text + i)) {
            printf("\\u%04X", (unsigned char)text[++i]);
        } else {
            putchar(text[i]);
        }
    }
    return 0;
}

static json_t *json_vector(phy_vec3 v) {
    return json_pack("[fff]", v.x, v.y, v.z);
}

static json_t *json_body(const phy_world *world, phy_body body) {
    const phy_pose pose = phy_body_pose(world, body);
    const phy_quat q = pose.rotation;
    return json_pack("{so ss so s[ffff] so so}", "name", json_text(phy_body_name(world, body)), "type",
                     output_body_type(world, body), "position", json_vector(pose.position), "rotation", q.x, q.y, q.z,
                     q.w, "linear_velocity", json_vector(phy_body_linear_velocity(world, body)), "angular_velocity",
                     json_vector(phy_body_angular_velocity(world, body)));
}

exit_code state_print_json(const state_view *state) {
    const phy_world *world = state->loaded->world;
    json_t *bodies = json_array();
    json_t *warnings = json_array();
    int failed = 0;
    for (size_t i = 0; i < state->body_count; i++) {
        failed |= json_array_append_new(bodies, json_body(world, state->bodies[i]));
    }
    for (size_t i = 0; i < state->loaded->warning_count; i++) {
        failed |= json_array_append_new(warnings, json_text(state->loaded->warnings[i]));
    }
    char checksum[17]; /* text, since a JSON number does not hold 64 bits */
    snprintf(checksum, sizeof checksum, "%016" PRIx64, phy_world_checksum(world));
    json_t *result = json_pack("{so sf ss so so}", "backend", json_text(backend_name(world)), "time",
                               phy_world_time(world), "checksum", checksum, "bodies", bodies, "warnings", warnings);
    if (failed || !result) {
        json_decref(result);
        return command_fail(CODE_FAILED, "out of memory");
    }
    json_dump_callback(result, print_json_part, NULL, JSON_REAL_PRECISION(FLOAT_DIGITS));
    putchar('\n');
    json_decref(result);
    return CODE_OK;
}

void state_write_csv_header(FILE *out) {
    fputs("time,body,name,type,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n", out);
}

/* Quoted where RFC 4180 needs it. An apostrophe keeps a spreadsheet from running the text as a formula. */
static void write_csv_text(const char *text, FILE *out) {
    const char *quote = strpbrk(text, "\",;\t\r\n") ? "\"" : "";
    fputs(quote, out);
    if (*text && strchr("=+-@\t\r", *text)) {
        fputc('\'', out);
    }
    for (; *text; text++) {
        if (*text == '"') {
            fputc('"', out);
        }
        fputc(*text, out);
    }
    fputs(quote, out);
}

void state_write_csv_rows(const state_view *state, FILE *out) {
    const phy_world *world = state->loaded->world;
    for (size_t i = 0; i < state->body_count; i++) {
        const phy_body body = state->bodies[i];
        const phy_vec3 p = phy_body_pose(world, body).position;
        const phy_quat q = phy_body_pose(world, body).rotation;
        const phy_vec3 v = phy_body_linear_velocity(world, body);
        const phy_vec3 w = phy_body_angular_velocity(world, body);
        const float numbers[] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z};
        fprintf(out, "%.*g,%zu,", FLOAT_DIGITS, phy_world_time(world), i);
        write_csv_text(phy_body_name(world, body), out);
        fprintf(out, ",%s", output_body_type(world, body));
        for (size_t k = 0; k < COUNT_OF(numbers); k++) {
            fprintf(out, ",%.*g", FLOAT_DIGITS, numbers[k]);
        }
        fputc('\n', out);
    }
}
