#include "io/robot/mjcf/sanitize.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/common/notes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Sections that do not affect the motion, and could fail the load or ask for any amount of memory. They are emptied
 * rather than dropped, because MuJoCo refuses an included file with nothing in it. */
static const char *const emptied[] = {"visual", "statistic", "size", "custom", "sensor", "extension", NULL};

static const char *const dropped[] = {"skin", "layer", NULL};
static const char *const soft_bodies[] = {"flex", "flexcomp", NULL};
static const char *const shapes[] = {"geom", "mesh", NULL};
static const char *const xml_references[] = {"include", "model", NULL};
static const char *const folder_attributes[] = {"meshdir", "texturedir", "assetdir", "dir", NULL};

typedef struct sanitizer {
    import_job *job;
    const char *file;
    mjcf_budget *budget;
    import_list text;
    unsigned long line;
    double inserted; /* how often this file brings in others */
} sanitizer;

/* Some of MuJoCo's element names ignore case. */
static bool is_among(const char *name, const char *const *names) {
    while (*names && strcasecmp(name, *names) != 0) {
        names++;
    }
    return *names != NULL;
}

static void write_text(sanitizer *out, const char *text) {
    import_append_text(out->job, &out->text, text);
}

/* MuJoCo joins a relative path to its file's folder, which has the scheme, and takes any other as it is. */
static void write_attribute(sanitizer *out, const xml_element *element, const char *name, const char *value) {
    const bool is_path = import_starts_with(name, "file") || is_among(name, folder_attributes);
    const bool refers_to_xml = is_among(element->name, xml_references);
    if (strcmp(name, "texture") == 0 || (refers_to_xml && strcmp(name, "content_type") == 0)) {
        return;
    }
    write_text(out, " ");
    write_text(out, name);
    write_text(out, is_path && (value[0] == '/' || value[0] == '\\' || strchr(value, ':')) ? "=\"" MJCF_SCHEME : "=\"");
    robot_xml_append_escaped(out->job, &out->text, value);
    write_text(out, is_path && refers_to_xml ? MJCF_XML_MARK "\"" : "\"");
}

/* The product of the numbers in an attribute, or 1. */
static double product_of(const xml_element *element, const char *name) {
    double product = 1;
    const char *text = robot_xml_attribute(element, name);
    for (char *end; text; text = end == text ? NULL : end) {
        product *= fmax(1, strtod(text, &end));
    }
    return product;
}

/* Returns how many copies of the element's children there will be. */
static double charge(sanitizer *out, const xml_element *element, double copies) {
    mjcf_budget *budget = out->budget;
    copies *= product_of(element, "count"); /* <replicate> and <composite> */
    budget->elements += copies;
    if (strcmp(element->name, "attach") == 0) {
        out->inserted += copies;
    } else if (strcasecmp(element->name, "include") == 0) {
        out->inserted = fmax(out->inserted, copies);
    }
    if (++budget->written > PHY_ROBOT_MAX_MJCF_WRITTEN || !(budget->elements <= PHY_ROBOT_MAX_MJCF_ELEMENTS)) {
        robot_xml_at(out->job, element, out->file);
        import_fail(out->job, PHY_ERROR_LIMIT, "the model is past the limit of %d elements, or %d with their copies",
                    PHY_ROBOT_MAX_MJCF_WRITTEN, PHY_ROBOT_MAX_MJCF_ELEMENTS);
    }
    budget->keyframes += strcmp(element->name, "key") == 0 ? copies : 0;
    if (budget->keyframes * budget->elements > PHY_ROBOT_MAX_MJCF_KEY_DATA) {
        robot_xml_at(out->job, element, out->file);
        import_fail(out->job, PHY_ERROR_LIMIT, "the model's keyframes times its elements are past the limit of %d",
                    PHY_ROBOT_MAX_MJCF_KEY_DATA);
    }
    if (strcmp(element->name, "hfield") == 0 || robot_xml_attribute(element, "builtin")) {
        const double triangles =
            2 * product_of(element, "nrow") * product_of(element, "ncol") * product_of(element, "params");
        robot_xml_at(out->job, element, out->file);
        import_charge_triangles(out->job, (size_t)fmin(triangles, PHY_IMPORT_MAX_TRIANGLES + 1.0));
    }
    return copies;
}

static void refuse_unless_rigid(const sanitizer *out, const xml_element *element) {
    if (is_among(element->name, soft_bodies)) {
        robot_xml_at(out->job, element, out->file);
        import_fail(out->job, PHY_ERROR_UNSUPPORTED, "this is a deformable body, and only rigid ones are simulated");
    }
}

/* A plug-in that adds forces can be done without, but not one that gives a shape and so a mass. */
static void leave_out_plugin(const sanitizer *out, const xml_element *element) {
    robot_xml_at(out->job, element, out->file);
    if (!element->parent || is_among(element->parent->name, shapes)) {
        import_fail(out->job, PHY_ERROR_UNSUPPORTED, "its shape needs one of MuJoCo's plug-ins, which no backend runs");
    }
    import_note(out->job, PHY_IMPORT_LEFT_OUT, "no backend runs MuJoCo's plug-ins, so its forces are missing");
}

static void write_element(sanitizer *out, const xml_element *element, double copies) {
    if (is_among(element->name, dropped)) {
        return;
    }
    if (strcasecmp(element->name, "plugin") == 0) {
        leave_out_plugin(out, element);
        return;
    }
    refuse_unless_rigid(out, element);
    for (; out->line < element->line; out->line++) {
        write_text(out, "\n");
    }
    copies = charge(out, element, copies);
    if (strcmp(element->name, "texture") == 0) { /* something harmless, with a name of its own, takes its place */
        write_text(out, import_format(out->job, "<material name=\"#%zu\"/>", out->budget->written));
        return;
    }
    write_text(out, "<");
    write_text(out, element->name);
    if (is_among(element->name, emptied) ||
        (!out->budget->with_keyframes && strcasecmp(element->name, "keyframe") == 0)) {
        write_text(out, "/>");
        return;
    }
    for (size_t i = 0; element->attributes[i]; i += 2) {
        write_attribute(out, element, element->attributes[i], element->attributes[i + 1]);
    }
    write_text(out, ">");
    for (const xml_element *child = element->first_child; child; child = child->next) {
        write_element(out, child, copies);
    }
    write_text(out, "</");
    write_text(out, element->name);
    write_text(out, ">");
}

import_bytes robot_sanitize_mjcf(import_job *job, const xml_element *root, const char *file, mjcf_budget *budget) {
    sanitizer out = {.job = job, .file = file, .budget = budget, .line = 1};
    if (strcasecmp(root->name, "robot") == 0) {
        robot_xml_at(job, root, file);
        import_fail(job, PHY_ERROR_UNSUPPORTED, "a URDF cannot be part of an MJCF model; load it by itself");
    }
    write_element(&out, root, budget->copies);
    budget->copies = fmax(budget->copies, out.inserted);
    import_nowhere(job);
    return import_text(job, (import_bytes){out.text.items, out.text.count});
}
