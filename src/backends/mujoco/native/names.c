/* A body keeps its name where MJCF allows that. One that is empty, taken, reserved, too long or not text gets "#" and
 * its slot added. A joint is named after its body b, and everything else after its body or joint. */
#include "backends/mujoco/native/copy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the UTF-8 sequence at `text`, if it is a character that an XML attribute keeps; otherwise 0. */
static int character_length(const unsigned char *text) {
    static const uint32_t least[] = {0, ' ', 0x80, 0x800, 0x10000};
    const int length = *text < 0x80 ? 1 : *text < 0xC0 || *text > 0xF4 ? 0 : 2 + (*text >= 0xE0) + (*text >= 0xF0);
    uint32_t code = length == 1 ? *text : *text & (0x7Fu >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3Fu);
    }
    const bool is_reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
    return code >= least[length] && !is_reserved ? length : 0;
}

/* With "?" for each byte that is not text. */
static pmj_name as_text(const char *given) {
    pmj_name name = {0};
    for (int at = 0; given[at];) {
        const int length = character_length((const unsigned char *)given + at), taken = length ? length : 1;
        if (at + taken > PMJ_LONGEST_NAME) {
            break;
        }
        memcpy(name.text + at, length ? given + at : "?", (size_t)taken);
        at += taken;
    }
    return name;
}

pmj_name pmj_part_name(pmj_name whole, const char *part) {
    const size_t length = strlen(whole.text);
    snprintf(whole.text + length, sizeof whole.text - length, "#%s", part);
    return whole;
}

pmj_name pmj_numbered_name(pmj_name whole, const char *part, uint32_t number) {
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%s%u", part, number);
    return pmj_part_name(whole, numbered);
}

static int by_name_and_slot(const void *left, const void *right) {
    const pmj_name_entry *a = left, *b = right;
    const int order = strcmp(a->text, b->text);
    return order != 0 ? order : (a->slot > b->slot) - (a->slot < b->slot);
}

void pmj_name_bodies(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    copy->by_name.count = 0;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        if (phy_scene_body_at(scene, slot)->active) {
            const char *given = scene->body_name(scene, slot);
            const pmj_name name = as_text(*given ? given : "body");
            const bool is_kept = strcmp(name.text, given) == 0 && !strchr(given, '#') && strcmp(given, "world") != 0;
            copy->bodies.items[slot].name = is_kept ? name : pmj_numbered_name(name, "", slot);
            *PMJ_APPEND(copy->world->allocator, copy->by_name) =
                (pmj_name_entry){copy->bodies.items[slot].name.text, slot};
        }
    }
    if (copy->by_name.count < 2) {
        return;
    }
    pmj_name_entry *sorted = copy->by_name.items;
    qsort(sorted, copy->by_name.count, sizeof *sorted, by_name_and_slot);
    for (uint32_t i = copy->by_name.count - 1; i > 0; i--) {
        if (strcmp(sorted[i].text, sorted[i - 1].text) == 0) {
            pmj_name *name = &copy->bodies.items[sorted[i].slot].name;
            *name = pmj_numbered_name(*name, "", sorted[i].slot);
        }
    }
}

/* A body hangs from one joint at most, which can therefore have its plain name. */
pmj_name pmj_joint_name(const pmj_copy *copy, uint32_t slot) {
    const pmj_name body = copy->bodies.items[phy_scene_joint_at(copy->world->scene, slot)->body_b].name;
    const pmj_copied_joint *joint = &copy->joints.items[slot];
    const bool holds_body = joint->in_tree && copy->attachments.items[joint->attachment].child == 1;
    return holds_body ? body : pmj_numbered_name(body, "joint", slot);
}

const char *pmj_dof_name(phy_dof dof) {
    static const char *const names[PHY_DOF_COUNT] = {"ball", "x", "y", "z", "rx", "ry", "rz"};
    return names[dof];
}

/* mjs_setName would sort all the names of the type to look for a repeat, which the compiler does once anyway. */
void pmj_set_name(mjsElement *element, pmj_name name) {
    mjs_setString(mjs_getName(element), name.text);
}

const char *pmj_name_of(mjsElement *element) {
    return mjs_getString(mjs_getName(element));
}
